{{- if not .Values.existingSecret }}
{{- if not .Values.postgres.enabled }}
{{- fail "Without the chart's Postgres, name an existingSecret that holds EIGHTCOUNT_DATABASE_URL." }}
{{- end }}
{{- $last := (lookup "v1" "Secret" .Release.Namespace (include "secretName" .)).data }}
apiVersion: v1
kind: Secret
metadata:
  {{- include "metadata" (list . "secrets") | nindent 2 }}
  annotations:
    # The volumes outlive an uninstall, and are of no use without it.
    helm.sh/resource-policy: keep
data:
  {{- if $last }}
  {{- toYaml $last | nindent 2 }}
  {{- else }}
  {{- $password := randAlphaNum 40 }}
  EIGHTCOUNT_SECRET: {{ randAlphaNum 64 | b64enc }}
  EIGHTCOUNT_DATABASE_URL: {{ printf "postgresql://eightcount:%s@%s/eightcount" $password (include "address" (list . "postgres")) | b64enc }}
  POSTGRES_PASSWORD: {{ b64enc $password }}
  {{- end }}
{{- end }}
