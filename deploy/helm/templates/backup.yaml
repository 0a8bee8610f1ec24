{{- if .Values.backup.url }}
{{- $it := list . "backup" }}
apiVersion: batch/v1
kind: CronJob
metadata: {{- include "metadata" $it | nindent 2 }}
spec:
  schedule: {{ quote .Values.backup.schedule }}
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      backoffLimit: 3
      # One that hangs would forbid all that follow. The next keeps the blobs that it has copied.
      activeDeadlineSeconds: 72000
      template:
        metadata:
          labels:
            {{- include "selector" $it | nindent 12 }}
            eightcount/tier: services
        spec:
          {{- include "pod" (append $it 10001) | nindent 10 }}
          {{- include "withBlobs" (list . .Values.backup.scratch) | nindent 10 }}
          restartPolicy: Never
          containers:
            - name: backup
              {{- include "eightcount" . | nindent 14 }}
              args: [operator, backup, --keep-days={{ int .Values.backup.keepDays }}]
              resources: {{ toJson .Values.backup.resources }}
{{- end }}
