# Three NATS servers, a managed Postgres, S3, and two of everything. Copy it, and put in your own names and networks.

host: dance.example.org
existingSecret: eightcount

environment:
  AWS_REGION: eu-west-1
  EIGHTCOUNT_MAIL_FROM: Eightcount <hello@dance.example.org>

ingress:
  className: nginx
  tlsSecret: eightcount-web-tls

services:
  gateway: {minReplicas: 2, maxReplicas: 20, resources: {requests: {cpu: 500m}}}
  studio: {minReplicas: 2, maxReplicas: 6, resources: {requests: {cpu: 500m}}}
  progress: {minReplicas: 2, maxReplicas: 12, resources: {requests: {cpu: 500m}}}
  scoring: {minReplicas: 2, maxReplicas: 40}
  advice: {minReplicas: 2, maxReplicas: 4}
  calibration: {minReplicas: 2, maxReplicas: 4}
  video: {minReplicas: 2, maxReplicas: 20, queueAgeSeconds: 60}

triton: {minReplicas: 2, maxReplicas: 20}

nats:
  host: rigs.dance.example.org
  tlsSecret: eightcount-rigs-tls
  replicas: 3
  resources:
    # It holds about 4 MB for each studio: an index of 14 days' events.
    requests: {memory: 1Gi}
    limits: {memory: 4Gi}
  storage: {size: 50Gi}

postgres:
  enabled: false

blobs:
  url: s3://eightcount/blobs

backup:
  url: s3://eightcount-backups/production

# Turn these on where the Prometheus Operator is installed. The video workers' queue age needs them.
monitoring: {serviceMonitor: false, prometheusRule: false, dashboards: false}

networkPolicy:
  egress:
    # Postgres.
    - to: [{ipBlock: {cidr: 10.0.0.0/8}}]
      ports: [{port: 5432}]
    # S3 and mail.
    - to: [{ipBlock: {cidr: 0.0.0.0/0, except: [10.0.0.0/8, 169.254.0.0/16, 172.16.0.0/12, 192.168.0.0/16]}}]
      ports: [{port: 443}, {port: 465}, {port: 587}]
