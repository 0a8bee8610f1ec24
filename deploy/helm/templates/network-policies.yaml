{{- $release := include "releaseSelector" . | fromYaml }}
{{- $services := dict "matchLabels" (merge (dict "eightcount/tier" "services") $release) }}
{{- $own := dict }}
{{- range list "gateway" "scoring" "triton" "nats" "postgres" }}
{{- $_ := set $own . (dict "matchLabels" (include "selector" (list $ .) | fromYaml)) }}
{{- end }}
{{- $notGateway := dict "key" "app.kubernetes.io/component" "operator" "NotIn" "values" (list "gateway") }}
{{- $withTables := merge (dict "matchExpressions" (list $notGateway)) $services }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {{- include "metadata" (list . "deny") | nindent 2 }}
spec:
  podSelector: {matchLabels: {{ toJson $release }}}
  policyTypes: [Ingress, Egress]
{{- /* Each path inside: its name, who calls, who answers, and the port. Both ends have to allow it. */}}
{{- range list
  (list "grpc" $services $services 7100)
  (list "bus" $services $own.nats 4222)
  (list "routes" $own.nats $own.nats 6222)
  (list "tables" $withTables $own.postgres 5432)
  (list "networks" $own.scoring $own.triton 8001)
}}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {{- include "metadata" (list $ (print (first .) "-out")) | nindent 2 }}
spec:
  podSelector: {{ toJson (index . 1) }}
  policyTypes: [Egress]
  egress: [{to: [{podSelector: {{ toJson (index . 2) }}}], ports: [{port: {{ last . }}}]}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {{- include "metadata" (list $ (print (first .) "-in")) | nindent 2 }}
spec:
  podSelector: {{ toJson (index . 2) }}
  policyTypes: [Ingress]
  ingress: [{from: [{podSelector: {{ toJson (index . 1) }}}], ports: [{port: {{ last . }}}]}]
{{- end }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {{- include "metadata" (list . "dns-and-metrics") | nindent 2 }}
spec:
  podSelector: {matchLabels: {{ toJson $release }}}
  policyTypes: [Ingress, Egress]
  egress:
    - to:
        - namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: kube-system}}
        {{- range .Values.networkPolicy.dnsNetworks }}
        - ipBlock: {cidr: {{ quote . }}}
        {{- end }}
      ports: [{port: 53, protocol: UDP}, {port: 53, protocol: TCP}]
  ingress:
    - from: [{namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: {{ quote .Values.networkPolicy.monitoringNamespace }}}}}]
      ports: [{port: metrics}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {{- include "metadata" (list . "members") | nindent 2 }}
spec:
  podSelector: {{ toJson $own.gateway }}
  policyTypes: [Ingress]
  ingress:
    - from: [{namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: {{ quote .Values.networkPolicy.ingressNamespace }}}}}]
      ports: [{port: 8108}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {{- include "metadata" (list . "rigs") | nindent 2 }}
spec:
  podSelector: {{ toJson $own.nats }}
  policyTypes: [Ingress]
  ingress:
    - from:
        {{- range .Values.networkPolicy.rigNetworks }}
        - ipBlock: {cidr: {{ quote . }}}
        {{- end }}
      ports: [{port: 4222}]
{{- with .Values.networkPolicy.egress }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {{- include "metadata" (list $ "outside") | nindent 2 }}
spec:
  podSelector: {{ toJson $services }}
  policyTypes: [Egress]
  egress: {{ toJson . }}
{{- end }}
