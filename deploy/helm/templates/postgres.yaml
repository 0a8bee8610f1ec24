{{- if .Values.postgres.enabled }}
{{- $it := list . "postgres" }}
apiVersion: apps/v1
kind: StatefulSet
metadata: {{- include "metadata" $it | nindent 2 }}
spec:
  serviceName: {{ include "name" $it }}
  replicas: 1
  selector:
    matchLabels: {{- include "selector" $it | nindent 6 }}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec: {{- include "claim" .Values.postgres.storage | nindent 8 }}
  template:
    metadata:
      labels: {{- include "selector" $it | nindent 8 }}
    spec:
      {{- include "pod" (append $it 999) | nindent 6 }}
      volumes:
        - {name: socket, emptyDir: {sizeLimit: 1Mi}}
        - {name: tmp, emptyDir: {sizeLimit: 1Gi}}
        # A parallel query fails when it outgrows a container's usual 64 MB.
        - {name: shm, emptyDir: {medium: Memory, sizeLimit: 256Mi}}
      containers:
        - name: postgres
          image: {{ .Values.postgres.image }}
          # A replica of a service opens up to 15.
          args: [postgres, -c, max_connections=400, -c, listen_addresses=$(POD_IP)]
          env:
            - {name: POSTGRES_USER, value: eightcount}
            # Below the volume's root, which may hold lost+found.
            - {name: PGDATA, value: /var/lib/postgresql/data/eightcount}
            - {{- include "fromSecret" (list . "POSTGRES_PASSWORD") | nindent 14 }}
            - {{- include "podIp" "POD_IP" | nindent 14 }}
          {{- include "confined" . | nindent 10 }}
          resources: {{ toJson .Values.postgres.resources }}
          volumeMounts:
            - {name: data, mountPath: /var/lib/postgresql/data}
            - {name: socket, mountPath: /run/postgresql}
            - {name: tmp, mountPath: /tmp}
            - {name: shm, mountPath: /dev/shm}
          ports: [{name: postgres, containerPort: 5432}]
          startupProbe:
            tcpSocket: {port: postgres}
            periodSeconds: 2
            failureThreshold: 150
          readinessProbe:
            exec: {command: [pg_isready, --username=eightcount]}
            periodSeconds: 5
            timeoutSeconds: 4
          livenessProbe:
            tcpSocket: {port: postgres}
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 6
---
{{ include "headless" (append $it (dict "postgres" 5432)) }}
{{- end }}
