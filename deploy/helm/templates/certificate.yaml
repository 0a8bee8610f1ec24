{{- if or (and .Values.ingress.enabled (not .Values.ingress.tlsSecret)) (not (or .Values.nats.tlsSecret .Values.nats.externalUrl)) }}
{{- $hosts := list .Values.host .Values.nats.host }}
{{- $last := lookup "v1" "Secret" .Release.Namespace (include "name" (list . "tls")) }}
{{- $data := $last.data | default dict }}
{{- /* Paired rigs trust the authority, so it stays when the hosts change, or when tls.crt is emptied to renew it. */}}
{{- if or (not (get $data "tls.crt")) (ne (dig "metadata" "annotations" "eightcount/hosts" "" $last) (join "," $hosts)) }}
{{- $authority := dict }}
{{- if $last }}
{{- $authority = buildCustomCert (get $data "ca.crt") (get $data "ca.key") }}
{{- else }}
{{- $authority = genCAWithKey "Eightcount trial" 3650 (genPrivateKey "ecdsa") }}
{{- end }}
{{- $own := genSignedCertWithKey .Values.host nil $hosts 825 $authority (genPrivateKey "ecdsa") }}
{{- $data = dict "ca.crt" (b64enc $authority.Cert) "ca.key" (b64enc $authority.Key) "tls.crt" (b64enc $own.Cert) "tls.key" (b64enc $own.Key) }}
{{- end }}
apiVersion: v1
kind: Secret
type: kubernetes.io/tls
metadata:
  {{- include "metadata" (list . "tls") | nindent 2 }}
  annotations:
    helm.sh/resource-policy: keep
    eightcount/hosts: {{ join "," $hosts | quote }}
data: {{- toYaml $data | nindent 2 }}
{{- end }}
