{{- $peers := dict }}
{{- range keys .Values.services }}
{{- $_ := set $peers . (printf "dns:///%s:7100" (include "address" (list $ .))) }}
{{- end }}
{{- $settings := dict
  "EIGHTCOUNT_FOLDER" "/var/lib/eightcount"
  "EIGHTCOUNT_PEERS" (toJson $peers)
  "EIGHTCOUNT_PUBLIC_URL" (printf "https://%s" .Values.host)
  "EIGHTCOUNT_TRUSTED_PROXIES" .Values.ingress.trustedProxies
  "EIGHTCOUNT_NATS_URL" (.Values.nats.externalUrl | default (printf "tls://%s:4222" (include "address" (list . "nats"))))
  "EIGHTCOUNT_NATS_TLS_NAME" .Values.nats.host
  "EIGHTCOUNT_NATS_REPLICAS" .Values.nats.replicas
  "EIGHTCOUNT_RIG_NATS_URL" (printf "tls://%s:4222" .Values.nats.host)
  "EIGHTCOUNT_TRITON_ADDRESS" (printf "dns:///%s:8001" (include "address" (list . "triton")))
  "OPENBLAS_NUM_THREADS" 1
}}
{{- with .Values.blobs.url }}{{ $_ := set $settings "EIGHTCOUNT_BLOB_URL" . }}{{ end }}
{{- with .Values.backup.url }}{{ $_ := set $settings "EIGHTCOUNT_BACKUP_URL" . }}{{ end }}
{{- if .Values.ingress.enabled }}{{ $_ := set $settings "EIGHTCOUNT_PUBLIC_CERTIFICATE" "/etc/eightcount-public/tls.crt" }}{{ end }}
{{- if include "trustsOwnAuthority" . }}{{ $_ := set $settings "EIGHTCOUNT_NATS_CA_FILE" "/etc/eightcount/ca.crt" }}{{ end }}
apiVersion: v1
kind: ConfigMap
metadata: {{- include "metadata" (list . "settings") | nindent 2 }}
data:
  {{- range $name, $value := mergeOverwrite $settings .Values.environment }}
  {{ $name }}: {{ quote $value }}
  {{- end }}
