# These defaults are for a trial on one node. values-production.yaml is the starting point for a real service.

# Where members reach Eightcount.
host: eightcount.example

image:
  repository: eightcount/services
  # The chart's appVersion if empty.
  tag: ""
imagePullSecrets: []

# A Secret of yours with EIGHTCOUNT_SECRET and EIGHTCOUNT_DATABASE_URL, and POSTGRES_PASSWORD with the chart's Postgres.
# Its other keys, such as EIGHTCOUNT_SMTP_URL and AWS_SECRET_ACCESS_KEY, reach the services too. If it is empty, the
# chart makes one and keeps it across upgrades, which needs `helm install`: `helm template` cannot see the last one.
existingSecret: ""

# More of the services' environment, such as EIGHTCOUNT_MAIL_FROM or AWS_REGION.
environment: {}
serviceAccountAnnotations: {}
nodeSelector: {}
tolerations: []
clusterDomain: cluster.local

ingress:
  enabled: true
  className: ""
  # For ingress-nginx. Any other must also allow long WebSockets, and pass uploads on as they come.
  annotations:
    nginx.ingress.kubernetes.io/proxy-body-size: "0"
    nginx.ingress.kubernetes.io/proxy-request-buffering: "off"
    nginx.ingress.kubernetes.io/proxy-read-timeout: "120"
    nginx.ingress.kubernetes.io/proxy-send-timeout: "120"
  # A TLS Secret for `host`. If it is empty, the chart makes a private authority and a certificate.
  tlsSecret: ""
  # The ingress controller's addresses. Only its namespace can reach the gateway.
  trustedProxies: 10.0.0.0/8,172.16.0.0/12,192.168.0.0/16,100.64.0.0/10

# docs/capacity.md has the measurements behind the requests, and docs/benchmarks.md those behind the memory limits.
# Each service scales on its CPU.
services:
  gateway:
    minReplicas: 1
    maxReplicas: 4
    resources:
      requests: {cpu: 300m, memory: 192Mi}
      limits: {cpu: "2", memory: 512Mi}
    # Holds uploads as they arrive.
    scratch: 20Gi
  studio:
    minReplicas: 1
    maxReplicas: 4
    resources:
      requests: {cpu: 150m, memory: 256Mi}
      limits: {cpu: "2", memory: 1536Mi}
    # Holds an export as it is packed.
    scratch: 50Gi
  progress:
    minReplicas: 1
    maxReplicas: 4
    resources:
      requests: {cpu: 300m, memory: 256Mi}
      limits: {cpu: "2", memory: 1536Mi}
    scratch: 2Gi
  scoring:
    minReplicas: 1
    maxReplicas: 8
    resources:
      requests: {cpu: 500m, memory: 512Mi}
      limits: {cpu: "2", memory: 6Gi}
    scratch: 1Gi
  advice:
    minReplicas: 1
    maxReplicas: 2
    resources:
      requests: {cpu: 100m, memory: 160Mi}
      limits: {cpu: "1", memory: 384Mi}
    scratch: 1Gi
  calibration:
    minReplicas: 1
    maxReplicas: 2
    resources:
      requests: {cpu: 100m, memory: 192Mi}
      limits: {cpu: "2", memory: 1Gi}
    scratch: 1Gi
  video:
    minReplicas: 1
    maxReplicas: 4
    resources:
      requests: {cpu: "1", memory: 512Mi}
      limits: {cpu: "2", memory: 2Gi}
    scratch: 10Gi
    # Above 0, it also scales to keep the oldest waiting video younger than this. That needs a metrics adapter.
    queueAgeSeconds: 0

triton:
  image:
    repository: eightcount/triton
    tag: ""
  minReplicas: 1
  maxReplicas: 4
  resources:
    requests: {cpu: 300m, memory: 512Mi}
    limits: {cpu: "2", memory: 1536Mi}

nats:
  # Where rigs reach NATS, on port 4222.
  host: rigs.eightcount.example
  # A TLS Secret for that host. If it is empty, the chart's own certificate serves.
  tlsSecret: ""
  # That Secret's ca.crt is a private authority, which the services must trust.
  privateAuthority: false
  # A NATS of your own, configured by `eightcount operator nats-config`, in place of the chart's.
  externalUrl: ""
  # Servers, and copies of each stream.
  replicas: 1
  image: nats:2.9.25-alpine
  service:
    type: LoadBalancer
    annotations: {}
  resources:
    requests: {cpu: 200m, memory: 256Mi}
    limits: {cpu: "2", memory: 1Gi}
  storage: {size: 10Gi, className: ""}

# One server, with no copy.
postgres:
  enabled: true
  image: postgres:15-bookworm
  resources:
    requests: {cpu: 200m, memory: 512Mi}
    limits: {cpu: "2", memory: 2Gi}
  storage: {size: 10Gi, className: ""}

blobs:
  # s3://BUCKET/PREFIX. If it is empty, blobs go on one volume, and every service runs on that volume's node.
  url: ""
  storage: {size: 50Gi, className: ""}

networkPolicy:
  ingressNamespace: ingress-nginx
  monitoringNamespace: monitoring
  # Who may reach NATS. Rigs are in studios, at any address.
  rigNetworks: [0.0.0.0/0]
  # Name servers that are no pod in kube-system. A cache on each node has a link-local address. Only port 53 is opened.
  dnsNetworks: [169.254.0.0/16]
  # Egress rules for what the services need outside: Postgres, S3, mail, a NATS of your own, a trace collector.
  egress: []

# These need the Prometheus Operator, and a Grafana that reads dashboards from ConfigMaps.
monitoring:
  serviceMonitor: false
  prometheusRule: false
  dashboards: false
  # For the operator to select them by.
  labels: {}
  # Where the alerts' links lead: your copy of docs/runbook.md.
  runbookUrl: docs/runbook.md

backup:
  # s3://BUCKET/PREFIX, in a bucket of its own. Nothing is backed up while it is empty.
  url: ""
  schedule: "17 3 * * *"
  keepDays: 30
  resources:
    requests: {cpu: 300m, memory: 256Mi}
    limits: {cpu: "2", memory: 1Gi}
  scratch: 20Gi
