{{- define "monitoringMetadata" -}}
{{- $own := include "metadata" . | fromYaml -}}
{{ toJson (set $own "labels" (merge (dict) (first .).Values.monitoring.labels $own.labels)) }}
{{- end }}
{{- if .Values.monitoring.serviceMonitor }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata: {{ include "monitoringMetadata" (list . "metrics") }}
spec:
  selector:
    matchLabels: {{- include "releaseSelector" . | nindent 6 }}
  endpoints:
    - port: metrics
      interval: 30s
      # Or the operator's own `service` label would displace that of eightcount_rpc_seconds.
      honorLabels: true
{{- end }}
{{- if .Values.monitoring.prometheusRule }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata: {{ include "monitoringMetadata" (list . "rules") }}
{{- $claim := printf `namespace="%s", persistentvolumeclaim="data-%s-0"` .Release.Namespace (include "name" (list . "postgres")) }}
{{- $rules := .Files.Get "files/rules.yaml" | replace `namespace="eightcount", persistentvolumeclaim="data-eightcount-postgres-0"` $claim }}
spec: {{ $rules | replace "docs/runbook.md" .Values.monitoring.runbookUrl | fromYaml | toJson }}
{{- end }}
{{- if .Values.monitoring.dashboards }}
{{- $metadata := include "monitoringMetadata" (list . "dashboards") | fromJson }}
{{- $_ := merge $metadata.labels (dict "grafana_dashboard" "1") }}
---
apiVersion: v1
kind: ConfigMap
metadata: {{ toJson $metadata }}
data:
  {{- range list "service" "rigs" }}
  eightcount-{{ . }}.json: {{ $.Files.Get (printf "files/%s.json" .) | toJson }}
  {{- end }}
{{- end }}
