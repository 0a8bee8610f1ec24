# Three targets: services, edge and triton. Each runs as user 10001, and writes only to its volumes.
ARG BASE=docker.io/library/python:3.11-slim-bookworm

FROM ${BASE} AS build
# The wheel's build bundles the web app.
RUN apt-get update -qq && apt-get install -y -qq --no-install-recommends npm
ENV PIP_NO_CACHE_DIR=1 PIP_CERT=/etc/ssl/certs/ca-certificates.crt NODE_EXTRA_CA_CERTS=/etc/ssl/certs/ca-certificates.crt
COPY . /source
RUN --mount=type=secret,id=authorities,target=/etc/ssl/certs/ca-certificates.crt \
    python3 -m venv /opt/eightcount \
    && /opt/eightcount/bin/pip install --quiet --constraint /source/constraints.txt /source \
    && /opt/eightcount/bin/pip uninstall --quiet --yes pip setuptools \
    && find /opt/eightcount -type d -name tests -prune -exec rm -r {} +

FROM build AS build-triton
# Only the server is wanted of that wheel, and none of the packages that its Python API needs.
RUN --mount=type=secret,id=authorities,target=/etc/ssl/certs/ca-certificates.crt \
    python3 -m venv /opt/triton-venv \
    && /opt/triton-venv/bin/pip install --quiet --constraint /source/deploy/images/triton.txt onnxruntime \
    && /opt/triton-venv/bin/pip install --quiet --constraint /source/deploy/images/triton.txt --no-deps nvidia-pytriton \
    && /opt/eightcount/bin/python -c "from pathlib import Path; from eightcount_scoring.triton.server import lay_out; \
lay_out(Path('/opt/triton-venv'), Path('/opt/triton'))"

FROM ${BASE} AS runtime
RUN useradd --uid 10001 --user-group --create-home --home-dir /var/lib/eightcount --skel /dev/null eightcount
USER 10001:10001
WORKDIR /var/lib/eightcount

FROM runtime AS triton
COPY --from=build-triton /opt/triton-venv /opt/triton-venv
COPY --from=build-triton /opt/triton /opt/triton
# The backend takes its packages from the first python3 on PATH.
ENV PATH=/opt/triton-venv/bin:/usr/local/bin:/usr/bin:/bin LD_LIBRARY_PATH=/usr/local/lib
ENTRYPOINT ["/opt/triton/tritonserver"]
CMD ["--model-repository=/opt/triton/models", "--backend-directory=/opt/triton/backends", "--allow-gpu-metrics=false"]

FROM runtime AS services
COPY --from=build /opt/eightcount /opt/eightcount
ENV PATH=/opt/eightcount/bin:/usr/local/bin:/usr/bin:/bin EIGHTCOUNT_FOLDER=/var/lib/eightcount
ENTRYPOINT ["eightcount"]

FROM services AS edge
# The credential and the spool.
ENV XDG_STATE_HOME=/var/lib
VOLUME /var/lib/eightcount
ENTRYPOINT ["eightcount", "edge"]
CMD ["connect"]
