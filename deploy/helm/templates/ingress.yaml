{{- $it := list . "web" }}
apiVersion: v1
kind: Service
metadata: {{- include "metadata" $it | nindent 2 }}
spec:
  selector: {{- include "selector" (list . "gateway") | nindent 4 }}
  ports: [{name: http, port: 8108}]
{{- if .Values.ingress.enabled }}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  {{- include "metadata" $it | nindent 2 }}
  annotations: {{ toJson .Values.ingress.annotations }}
spec:
  {{- with .Values.ingress.className }}
  ingressClassName: {{ quote . }}
  {{- end }}
  tls:
    - hosts: [{{ .Values.host }}]
      secretName: {{ .Values.ingress.tlsSecret | default (include "name" (list . "tls")) }}
  rules:
    - host: {{ .Values.host }}
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service: {name: {{ include "name" $it }}, port: {name: http}}
{{- end }}
