{{- $it := list . "triton" }}
{{- $image := include "image" (list . .Values.triton.image) }}
{{- /* The last release's networks are served too, so that its scorers keep working through the upgrade. */}}
{{- $earlier := "" }}
{{- with lookup "apps/v1" "Deployment" .Release.Namespace (include "name" $it) }}
{{- range .spec.template.spec.initContainers }}{{ if ne .image $image }}{{ $earlier = .image }}{{ end }}{{ end }}
{{- end }}
apiVersion: apps/v1
kind: Deployment
metadata: {{- include "metadata" $it | nindent 2 }}
spec:
  minReadySeconds: 5
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 25%}
  selector:
    matchLabels: {{- include "selector" $it | nindent 6 }}
  template:
    metadata:
      labels: {{- include "selector" $it | nindent 8 }}
    spec:
      {{- include "pod" (append $it 10001) | nindent 6 }}
      volumes:
        - {name: models, emptyDir: {sizeLimit: 1Gi}}
        - {name: tmp, emptyDir: {sizeLimit: 1Gi}}
        # The Python backend passes tensors through it.
        - {name: shm, emptyDir: {medium: Memory, sizeLimit: 256Mi}}
      initContainers:
        {{- range $index, $each := compact (list $earlier $image) }}
        - name: models-{{ $index }}
          image: {{ $each }}
          command: [cp, --recursive, /opt/triton/models/., /var/lib/eightcount]
          {{- include "confined" . | nindent 10 }}
          resources: {{ toJson $.Values.triton.resources }}
          volumeMounts: [{name: models, mountPath: /var/lib/eightcount}]
        {{- end }}
      containers:
        - name: triton
          image: {{ $image }}
          command: [/opt/triton/tritonserver]
          args:
            - --model-repository=/var/lib/eightcount
            - --backend-directory=/opt/triton/backends
            - --grpc-address=$(POD_IP)
            - --http-address=$(POD_IP)
            - --metrics-address=$(POD_IP)
            - --allow-gpu-metrics=false
            # A client looks for new replicas only when a connection ends.
            - --grpc-max-connection-age=60000
            - --exit-timeout-secs=10
          env:
            - {{- include "podIp" "POD_IP" | nindent 14 }}
          {{- include "confined" . | nindent 10 }}
          resources: {{ toJson .Values.triton.resources }}
          volumeMounts:
            - {name: models, mountPath: /var/lib/eightcount}
            - {name: tmp, mountPath: /tmp}
            - {name: shm, mountPath: /dev/shm}
          ports:
            - {name: http, containerPort: 8000}
            - {name: grpc, containerPort: 8001}
            - {name: metrics, containerPort: 8002}
          startupProbe:
            httpGet: {path: /v2/health/ready, port: http}
            periodSeconds: 2
            timeoutSeconds: 2
            failureThreshold: 90
          readinessProbe:
            httpGet: {path: /v2/health/ready, port: http}
            periodSeconds: 5
            timeoutSeconds: 4
          livenessProbe:
            httpGet: {path: /v2/health/live, port: http}
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 6
          {{- include "lingering" . | nindent 10 }}
---
{{ include "headless" (append $it (dict "grpc" 8001 "metrics" 8002)) }}
---
{{ include "autoscaler" (append $it .Values.triton) }}
---
{{ include "budget" $it }}
