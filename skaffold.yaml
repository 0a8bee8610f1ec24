apiVersion: skaffold/v4beta11
kind: Config
metadata:
  name: eightcount
build:
  local:
    useBuildkit: true
  artifacts:
    - image: eightcount/services
      docker: {dockerfile: deploy/images/Dockerfile, target: services}
    - image: eightcount/triton
      docker: {dockerfile: deploy/images/Dockerfile, target: triton}
deploy:
  helm:
    releases:
      - name: eightcount
        chartPath: deploy/helm
        namespace: eightcount
        createNamespace: true
        setValueTemplates:
          image.repository: "{{.IMAGE_REPO_eightcount_services}}"
          image.tag: "{{.IMAGE_TAG_eightcount_services}}@{{.IMAGE_DIGEST_eightcount_services}}"
          triton.image.repository: "{{.IMAGE_REPO_eightcount_triton}}"
          triton.image.tag: "{{.IMAGE_TAG_eightcount_triton}}@{{.IMAGE_DIGEST_eightcount_triton}}"
profiles:
  # For kind or minikube with ingress-nginx. Browsers send every name under .localhost to this machine.
  - name: dev
    activation:
      - command: dev
    patches:
      - op: add
        path: /build/local/push
        value: false
      # Images that are not pushed have no digest.
      - op: replace
        path: /deploy/helm/releases/0/setValueTemplates/image.tag
        value: "{{.IMAGE_TAG_eightcount_services}}"
      - op: replace
        path: /deploy/helm/releases/0/setValueTemplates/triton.image.tag
        value: "{{.IMAGE_TAG_eightcount_triton}}"
      - op: add
        path: /deploy/helm/releases/0/setValues
        value:
          host: eightcount.localhost
          nats.host: localhost
          nats.service.type: ClusterIP
  # skaffold run --profile production --default-repo REGISTRY
  - name: production
    patches:
      - op: add
        path: /build/local/push
        value: true
      - op: add
        path: /build/artifacts/-
        value:
          image: eightcount/edge
          docker: {dockerfile: deploy/images/Dockerfile, target: edge}
      - op: add
        path: /deploy/helm/releases/0/valuesFiles
        value: [deploy/helm/values-production.yaml]
