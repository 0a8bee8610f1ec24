"""What a container's image gives it. This machine's own programs stand in, unless `make images` has built ours."""

import json
import os
import shutil
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path

from eightcount_scoring.triton.server import lay_out
from eightcount_service.nats_server import find_nats_server
from tests.deploy.helm import CHART
from tests.servers import TOOLS, postgres_programs, required

# As much as the chart uses of the official image's entry point.
_POSTGRES = """
if [ ! -d "$PGDATA" ]; then
    echo "$POSTGRES_PASSWORD" > /tmp/password
    initdb --username="$POSTGRES_USER" --pwfile=/tmp/password --auth=scram-sha-256 --encoding=UTF8 --no-sync
    echo "CREATE DATABASE $POSTGRES_USER" | postgres --single postgres
    echo "host all all all scram-sha-256" >> "$PGDATA/pg_hba.conf"
fi
exec "$@"
"""


@dataclass(frozen=True)
class Image:
    environment: dict[str, str]
    entrypoint: tuple[str, ...] = ()
    root: Path = Path("/")
    extra: dict[str, Path] = field(default_factory=dict)  # folders of this machine, by where they appear


def stand_in(reference, folder):
    name = reference.partition(":")[0]
    if name == "eightcount/triton":
        required((TOOLS / "triton/installed").exists(), "Triton")
        return _local(environment=lay_out(TOOLS / "triton", folder), extra={"/opt/triton": folder})
    if name == "postgres":
        return _local(postgres_programs(), entrypoint=("sh", "-ec", _POSTGRES, "sh"))
    if name == "nats":
        return _local(Path(required(find_nats_server(), "nats-server")).parent)
    return _local(Path(sys.executable).parent, entrypoint=("eightcount", "edge") if name.endswith("edge") else ())


def built(reference, exits):
    def buildah(*arguments):
        return subprocess.check_output([required(shutil.which("buildah"), "buildah"), *arguments], text=True).strip()

    container = buildah("from", "--pull-never", reference)
    exits.callback(buildah, "rm", container)
    config = json.loads(buildah("inspect", container))["OCIv1"]["config"]
    assert config["User"] == "10001:10001"
    environment = dict(each.split("=", 1) for each in config["Env"])
    return Image(environment, tuple(config["Entrypoint"]), Path(buildah("mount", container)))


def _local(programs=None, *, environment=None, entrypoint=(), extra=None):
    # These may lie below a folder that a volume hides, such as /tmp.
    ours = {str(path): path for path in (CHART.parents[1], Path(sys.prefix), Path(sys.base_prefix))}
    path = {"PATH": os.pathsep.join([str(programs), "/usr/bin", "/bin"])}
    return Image(environment or path, entrypoint, extra=ours | (extra or {}))
