{{/* What any pod that runs the `eightcount` command needs. Takes (list $ SCRATCH-SIZE). */}}
{{- define "withBlobs" -}}
{{- $root := first . -}}
serviceAccountName: {{ include "name" (list $root "services") }}
{{- if not $root.Values.blobs.url }}
# One node can mount the volume.
affinity:
  podAffinity:
    requiredDuringSchedulingIgnoredDuringExecution:
      - topologyKey: kubernetes.io/hostname
        labelSelector:
          matchLabels:
            {{- include "releaseSelector" $root | nindent 12 }}
            eightcount/tier: services
{{- end }}
volumes:
  - {name: scratch, emptyDir: {sizeLimit: {{ last . }}}}
  - {name: tmp, emptyDir: {sizeLimit: 1Gi}}
  {{- if not $root.Values.blobs.url }}
  - {name: blobs, persistentVolumeClaim: {claimName: {{ include "name" (list $root "blobs") }}}}
  {{- end }}
  {{- if include "trustsOwnAuthority" $root }}
  - name: authority
    secret:
      secretName: {{ include "natsTlsSecret" $root }}
      items: [{key: ca.crt, path: ca.crt}]
  {{- end }}
  {{- if $root.Values.ingress.enabled }}
  # Without its key. It may not have been issued yet.
  - name: public-certificate
    secret:
      secretName: {{ $root.Values.ingress.tlsSecret | default (include "name" (list $root "tls")) }}
      items: [{key: tls.crt, path: tls.crt}]
      optional: true
  {{- end }}
{{- end }}

{{/* That pod's container, but for its name, arguments and resources. Takes $. */}}
{{- define "eightcount" -}}
image: {{ include "image" (list . .Values.image) }}
command: [eightcount]
{{ include "confined" . }}
envFrom:
  - configMapRef: {name: {{ include "name" (list . "settings") }}}
  - secretRef: {name: {{ include "secretName" . }}}
env:
  - {{- include "fromSecret" (list . "EIGHTCOUNT_SECRET") | nindent 4 }}
  - {{- include "fromSecret" (list . "EIGHTCOUNT_DATABASE_URL") | nindent 4 }}
  - {{- include "podIp" "EIGHTCOUNT_HOST" | nindent 4 }}
  - {{- include "podIp" "EIGHTCOUNT_HTTP_HOST" | nindent 4 }}
volumeMounts:
  - {name: scratch, mountPath: /var/lib/eightcount}
  - {name: tmp, mountPath: /tmp}
  {{- if not .Values.blobs.url }}
  - {name: blobs, mountPath: /var/lib/eightcount/blobs}
  {{- end }}
  {{- if include "trustsOwnAuthority" . }}
  - {name: authority, mountPath: /etc/eightcount, readOnly: true}
  {{- end }}
  {{- if .Values.ingress.enabled }}
  - {name: public-certificate, mountPath: /etc/eightcount-public, readOnly: true}
  {{- end }}
{{- end }}
