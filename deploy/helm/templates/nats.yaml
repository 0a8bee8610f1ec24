{{- if not .Values.nats.externalUrl }}
{{- $it := list . "nats" }}
{{- $routes := list . "nats-routes" }}
apiVersion: apps/v1
kind: StatefulSet
metadata: {{- include "metadata" $it | nindent 2 }}
spec:
  serviceName: {{ include "name" $routes }}
  replicas: {{ .Values.nats.replicas }}
  # None is ready until most are up.
  podManagementPolicy: Parallel
  minReadySeconds: 5
  selector:
    matchLabels: {{- include "selector" $it | nindent 6 }}
  volumeClaimTemplates:
    - metadata: {name: streams}
      spec: {{- include "claim" .Values.nats.storage | nindent 8 }}
  template:
    metadata:
      labels: {{- include "selector" $it | nindent 8 }}
    spec:
      {{- include "pod" (append $it 10001) | nindent 6 }}
      volumes:
        - {name: config, emptyDir: {medium: Memory, sizeLimit: 1Mi}}
        - name: tls
          secret:
            secretName: {{ include "natsTlsSecret" . }}
            items: [{key: tls.crt, path: tls.crt}, {key: tls.key, path: tls.key}]
      initContainers:
        - name: configure
          image: {{ include "image" (list . .Values.image) }}
          command: [sh, -c, 'eightcount operator nats-config "$@" > /run/nats/nats.conf', sh]
          args:
            - --name=$(POD_NAME)
            - --store=/var/lib/nats
            - --listen=$(POD_IP):4222
            - --certificate=/etc/eightcount/tls.crt
            - --key=/etc/eightcount/tls.key
            {{- if gt (int .Values.nats.replicas) 1 }}
            - --cluster=$(POD_IP):6222
            {{- range until (int .Values.nats.replicas) }}
            - --route={{ include "name" $it }}-{{ . }}.{{ include "address" $routes }}:6222
            {{- end }}
            {{- end }}
          envFrom: [{secretRef: {name: {{ include "secretName" . }}}}]
          env:
            - {name: EIGHTCOUNT_FOLDER, value: /run/nats}
            - {{- include "fromSecret" (list . "EIGHTCOUNT_SECRET") | nindent 14 }}
            - {{- include "podIp" "POD_IP" | nindent 14 }}
            - {name: POD_NAME, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
          {{- include "confined" . | nindent 10 }}
          resources: {{ toJson .Values.nats.resources }}
          volumeMounts:
            - {name: config, mountPath: /run/nats}
            # To measure it.
            - {name: streams, mountPath: /var/lib/nats, readOnly: true}
      containers:
        - name: nats
          image: {{ .Values.nats.image }}
          # NATS reads a renewed certificate only when it is told to. Kubernetes turns $$ into $.
          command: [sh, -c, 'while sleep 3600; do kill -HUP $$$$; done & exec nats-server "$@"', sh]
          args: [--config=/run/nats/nats.conf, --http_port=8222]
          {{- include "confined" . | nindent 10 }}
          resources: {{ toJson .Values.nats.resources }}
          volumeMounts:
            - {name: config, mountPath: /run/nats, readOnly: true}
            - {name: tls, mountPath: /etc/eightcount, readOnly: true}
            - {name: streams, mountPath: /var/lib/nats}
          ports:
            - {name: client, containerPort: 4222}
            - {name: routes, containerPort: 6222}
            - {name: monitor, containerPort: 8222}
          # Until its copies of the streams have caught up.
          startupProbe:
            httpGet: {path: /healthz, port: monitor}
            periodSeconds: 2
            timeoutSeconds: 2
            failureThreshold: 300
          readinessProbe:
            httpGet: {path: "/healthz?js-server-only=true", port: monitor}
            periodSeconds: 5
            timeoutSeconds: 4
          livenessProbe:
            httpGet: {path: /varz, port: monitor}
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 6
          {{- include "lingering" . | nindent 10 }}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "metadata" $it | nindent 2 }}
  annotations: {{ toJson .Values.nats.service.annotations }}
spec:
  type: {{ .Values.nats.service.type }}
  {{- if and (ne .Values.nats.service.type "ClusterIP") (not (has "0.0.0.0/0" .Values.networkPolicy.rigNetworks)) }}
  # Or the network policy would see a node's address in place of the rig's.
  externalTrafficPolicy: Local
  {{- end }}
  selector: {{- include "selector" $it | nindent 4 }}
  ports: [{name: client, port: 4222}]
---
apiVersion: v1
kind: Service
metadata: {{- include "metadata" $routes | nindent 2 }}
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector: {{- include "selector" $it | nindent 4 }}
  ports: [{name: routes, port: 6222}]
---
{{ include "budget" $it }}
{{- end }}
