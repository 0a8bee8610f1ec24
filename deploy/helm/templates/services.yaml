apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "metadata" (list . "services") | nindent 2 }}
  annotations: {{ toJson .Values.serviceAccountAnnotations }}
{{- if not .Values.blobs.url }}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  {{- include "metadata" (list . "blobs") | nindent 2 }}
  annotations:
    helm.sh/resource-policy: keep
spec: {{- include "claim" .Values.blobs.storage | nindent 2 }}
{{- end }}
{{- range $name, $own := .Values.services }}
{{- $it := list $ $name }}
---
apiVersion: apps/v1
kind: Deployment
metadata: {{- include "metadata" $it | nindent 2 }}
spec:
  # The autoscaler sets `replicas`.
  minReadySeconds: 5
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 25%}
  selector:
    matchLabels: {{- include "selector" $it | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "selector" $it | nindent 8 }}
        eightcount/tier: services
      annotations:
        checksum/settings: {{ include (print $.Template.BasePath "/settings.yaml") $ | sha256sum }}
    spec:
      {{- include "pod" (append $it 10001) | nindent 6 }}
      {{- include "withBlobs" (list $ $own.scratch) | nindent 6 }}
      # The sleep, then 20 s for calls and messages, then as long again for the gateway's uploads.
      terminationGracePeriodSeconds: 50
      containers:
        - name: {{ $name }}
          {{- include "eightcount" $ | nindent 10 }}
          args: [serve, {{ $name }}]
          resources: {{ toJson $own.resources }}
          ports:
            - {name: grpc, containerPort: 7100}
            - {name: metrics, containerPort: 9100}
            {{- if eq $name "gateway" }}
            - {name: http, containerPort: 8108}
            {{- end }}
          # It answers once it has migrated its tables and reached NATS.
          startupProbe:
            grpc: {port: 7100, service: liveness}
            periodSeconds: 2
            timeoutSeconds: 2
            failureThreshold: 300
          # Not the gateway's /readyz, which would take the whole site away when any one service is down.
          readinessProbe:
            grpc: {port: 7100}
            periodSeconds: 5
            timeoutSeconds: 4
          livenessProbe:
            {{- if eq $name "gateway" }}
            httpGet: {path: /healthz, port: http}
            {{- else }}
            grpc: {port: 7100, service: liveness}
            {{- end }}
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 6
          {{- include "lingering" . | nindent 10 }}
---
{{ include "headless" (append $it (dict "grpc" 7100 "metrics" 9100)) }}
---
{{ include "autoscaler" (append $it $own) }}
---
{{ include "budget" $it }}
{{- end }}
