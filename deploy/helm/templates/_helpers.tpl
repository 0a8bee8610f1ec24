{{/* Most of these take (list $ PART), where PART is a service, or triton, nats or postgres. */}}

{{- define "name" -}}
{{ (first .).Release.Name | trunc 40 | trimSuffix "-" }}-{{ last . }}
{{- end }}

{{- define "releaseSelector" -}}
app.kubernetes.io/name: eightcount
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "selector" -}}
{{ include "releaseSelector" (first .) }}
app.kubernetes.io/component: {{ last . }}
{{- end }}

{{- define "metadata" -}}
name: {{ include "name" . }}
labels:
  {{- include "selector" . | nindent 2 }}
  app.kubernetes.io/version: {{ (first .).Chart.AppVersion | quote }}
  app.kubernetes.io/managed-by: {{ (first .).Release.Service }}
{{- end }}

{{/* (list $ IMAGE) */}}
{{- define "image" -}}
{{ (last .).repository }}:{{ (last .).tag | default (first .).Chart.AppVersion }}
{{- end }}

{{- define "secretName" -}}
{{ .Values.existingSecret | default (include "name" (list . "secrets")) }}
{{- end }}

{{/* (list $ KEY). A pod does not start without it. */}}
{{- define "fromSecret" -}}
name: {{ last . }}
valueFrom:
  secretKeyRef: {name: {{ include "secretName" (first .) }}, key: {{ last . }}}
{{- end }}

{{- define "podIp" -}}
name: {{ . }}
valueFrom:
  fieldRef: {fieldPath: status.podIP}
{{- end }}

{{- define "natsTlsSecret" -}}
{{ .Values.nats.tlsSecret | default (include "name" (list . "tls")) }}
{{- end }}

{{- define "trustsOwnAuthority" -}}
{{ if or .Values.nats.privateAuthority (not (or .Values.nats.tlsSecret .Values.nats.externalUrl)) }}yes{{ end }}
{{- end }}

{{/* (list $ PART USER) */}}
{{- define "pod" -}}
{{- $root := first . -}}
automountServiceAccountToken: false
enableServiceLinks: false
securityContext:
  runAsNonRoot: true
  runAsUser: {{ last . }}
  runAsGroup: {{ last . }}
  fsGroup: {{ last . }}
  fsGroupChangePolicy: OnRootMismatch
  seccompProfile: {type: RuntimeDefault}
imagePullSecrets: {{ toJson $root.Values.imagePullSecrets }}
nodeSelector: {{ toJson $root.Values.nodeSelector }}
tolerations: {{ toJson $root.Values.tolerations }}
topologySpreadConstraints:
  {{- range list "topology.kubernetes.io/zone" "kubernetes.io/hostname" }}
  - topologyKey: {{ . }}
    maxSkew: 1
    whenUnsatisfiable: ScheduleAnyway
    labelSelector:
      matchLabels: {{- include "selector" (initial $) | nindent 8 }}
  {{- end }}
{{- end }}

{{- define "confined" -}}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}
{{- end }}

{{/* It goes on answering until it has left DNS and the ingress. */}}
{{- define "lingering" -}}
lifecycle:
  preStop:
    sleep: {seconds: 5}
{{- end }}

{{- define "claim" -}}
accessModes: [ReadWriteOnce]
{{- with .className }}
storageClassName: {{ . | quote }}
{{- end }}
resources:
  requests: {storage: {{ .size }}}
{{- end }}

{{- define "budget" -}}
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {{- include "metadata" . | nindent 2 }}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {{- include "selector" . | nindent 6 }}
{{- end }}

{{/* (list $ PART ITS-VALUES) */}}
{{- define "autoscaler" -}}
{{- $own := last . -}}
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {{- include "metadata" (initial .) | nindent 2 }}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: {{ include "name" (initial .) }}}
  minReplicas: {{ $own.minReplicas }}
  maxReplicas: {{ $own.maxReplicas }}
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: 80}
    {{- with $own.queueAgeSeconds }}
    - type: External
      external:
        metric: {name: eightcount_video_queue_age_seconds}
        target: {type: Value, value: {{ quote . }}}
    {{- end }}
  behavior:
    # Classes come in waves, and a gateway that goes makes its screens reconnect.
    scaleDown: {stabilizationWindowSeconds: 900}
{{- end }}

{{/* (list $ PART PORTS). Headless, so that gRPC sees every replica and goes round them. */}}
{{- define "headless" -}}
apiVersion: v1
kind: Service
metadata: {{- include "metadata" (initial .) | nindent 2 }}
spec:
  clusterIP: None
  selector: {{- include "selector" (initial .) | nindent 4 }}
  ports:
    {{- range $name, $port := last . }}
    - {name: {{ $name }}, port: {{ $port }}}
    {{- end }}
{{- end }}

{{/* In full, since gRPC may look it up every second and a short name is tried under each search domain. */}}
{{- define "address" -}}
{{ include "name" . }}.{{ (first .).Release.Namespace }}.svc.{{ (first .).Values.clusterDomain }}
{{- end }}
