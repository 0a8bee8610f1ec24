# For one installation to a Prometheus. tests/deploy/test_rules.py shows each alert firing and staying quiet.
# No alert is about a rig: one that is off is normal, and a camera's fault goes to its studio.
groups:
  - name: eightcount-objectives
    rules:
      # The share of events that may be bad: 1 less the objective.
      - {record: "eightcount:slo_budget:ratio", expr: vector(0.001), labels: {slo: availability}}
      - {record: "eightcount:slo_budget:ratio", expr: vector(0.01), labels: {slo: latency}}
      - {record: "eightcount:slo_budget:ratio", expr: vector(0.01), labels: {slo: reviews}}
      # At a burn rate of 1, the budget lasts exactly its 30 days.
      - record: eightcount:slo_burn:rate5m
        expr: >-
          sum by (slo) (rate(eightcount_slo_events_total{outcome="bad"}[5m]))
          / sum by (slo) (rate(eightcount_slo_events_total[5m])) / on (slo) eightcount:slo_budget:ratio
      - record: eightcount:slo_burn:rate30m
        expr: >-
          sum by (slo) (rate(eightcount_slo_events_total{outcome="bad"}[30m]))
          / sum by (slo) (rate(eightcount_slo_events_total[30m])) / on (slo) eightcount:slo_budget:ratio
      - record: eightcount:slo_burn:rate1h
        expr: >-
          sum by (slo) (rate(eightcount_slo_events_total{outcome="bad"}[1h]))
          / sum by (slo) (rate(eightcount_slo_events_total[1h])) / on (slo) eightcount:slo_budget:ratio
      - record: eightcount:slo_burn:rate6h
        expr: >-
          sum by (slo) (rate(eightcount_slo_events_total{outcome="bad"}[6h]))
          / sum by (slo) (rate(eightcount_slo_events_total[6h])) / on (slo) eightcount:slo_budget:ratio
      - record: eightcount:slo_burn:rate3d
        expr: >-
          sum by (slo) (rate(eightcount_slo_events_total{outcome="bad"}[3d]))
          / sum by (slo) (rate(eightcount_slo_events_total[3d])) / on (slo) eightcount:slo_budget:ratio
      # It takes ten bad events, so that one on a quiet night wakes nobody.
      - alert: EightcountBudgetBurningFast
        expr: >-
          (eightcount:slo_burn:rate1h > 14.4 and eightcount:slo_burn:rate5m > 14.4
          or eightcount:slo_burn:rate6h > 6 and eightcount:slo_burn:rate30m > 6)
          and sum by (slo) (increase(eightcount_slo_events_total{outcome="bad"}[1h])) >= 10
        for: 2m
        labels: {severity: page}
        annotations:
          summary: "The {{ $labels.slo }} objective will spend its month's budget within five days"
          runbook_url: "docs/runbook.md#eightcountbudgetburningfast"
      - alert: EightcountBudgetBurning
        expr: >-
          eightcount:slo_burn:rate3d > 1 and eightcount:slo_burn:rate6h > 1
          and sum by (slo) (increase(eightcount_slo_events_total{outcome="bad"}[3d])) >= 10
        for: 1h
        labels: {severity: ticket}
        annotations:
          summary: "At this rate, the {{ $labels.slo }} objective will be missed"
          runbook_url: "docs/runbook.md#eightcountbudgetburning"

  - name: eightcount-service
    rules:
      - alert: EightcountServiceDown
        expr: sum by (part) (eightcount_serving) == 0 or absent(eightcount_serving)
        for: 2m
        labels: {severity: page}
        annotations:
          summary: "No replica of {{ or $labels.part \"any service\" }} is ready"
          runbook_url: "docs/runbook.md#eightcountservicedown"
      - alert: EightcountDependencyDown
        expr: min by (dependency) (eightcount_reachable) == 0
        for: 2m
        labels: {severity: page}
        annotations:
          summary: "A replica cannot reach its dependency: {{ $labels.dependency }}"
          runbook_url: "docs/runbook.md#eightcountdependencydown"
      - alert: EightcountNatsServerMissing
        expr: min(eightcount_nats_servers_missing) > 0
        for: 15m
        labels: {severity: ticket}
        annotations:
          summary: "Fewer NATS servers answer than there are copies of a stream"
          runbook_url: "docs/runbook.md#eightcountnatsservermissing"
      # A live take holds its message while it lasts, and re-scoring gives way to all other work.
      - alert: EightcountQueueStuck
        expr: >-
          max by (consumer) (eightcount_queued_messages{consumer!~"scoring-live|scoring-again"}) > 0
          unless sum by (consumer) (rate(eightcount_messages_total{outcome=~"done|gone|refused|parked"}[5m])) > 0
        for: 10m
        labels: {severity: page}
        annotations:
          summary: "{{ $labels.consumer }} has messages and is finishing none"
          runbook_url: "docs/runbook.md#eightcountqueuestuck"
      - alert: EightcountOutboxStuck
        expr: max by (part) (eightcount_outbox_age_seconds) > 120
        for: 3m
        labels: {severity: page}
        annotations:
          summary: "Events of {{ $labels.part }} are not reaching NATS"
          runbook_url: "docs/runbook.md#eightcountoutboxstuck"
      - alert: EightcountVideosWaiting
        expr: max(eightcount_video_queue_age_seconds) > 3600
        for: 15m
        labels: {severity: ticket}
        annotations:
          summary: "A video has waited for over an hour"
          runbook_url: "docs/runbook.md#eightcountvideoswaiting"
      - alert: EightcountMessagesParked
        expr: max by (part) (eightcount_parked_messages) > 0
        for: 5m
        labels: {severity: ticket}
        annotations:
          summary: "{{ $labels.part }} has parked {{ $value }} messages"
          runbook_url: "docs/runbook.md#eightcountmessagesparked"
      - alert: EightcountTakesNotScored
        expr: >-
          (sum(increase(eightcount_first_reviews_total{outcome="unscored"}[6h])) + sum(increase(eightcount_takes_failed_total[6h])) >= 20)
          / (sum(increase(eightcount_first_reviews_total[6h])) + sum(increase(eightcount_takes_failed_total[6h]))) > 0.3
        for: 30m
        labels: {severity: ticket}
        annotations:
          summary: "{{ humanizePercentage $value }} of takes get no score"
          runbook_url: "docs/runbook.md#eightcounttakesnotscored"
      # An erasure waits for rigs, which may be off for a long weekend.
      - alert: EightcountErasureStuck
        expr: max(eightcount_oldest_erasure_seconds) > 7 * 86400
        for: 15m
        labels: {severity: ticket}
        annotations:
          summary: "An erasure has been unfinished for over a week"
          runbook_url: "docs/runbook.md#eightcounterasurestuck"
      - alert: EightcountClockSkew
        expr: max(eightcount_clock_skew_seconds) > 0.005
        for: 10m
        labels: {severity: ticket}
        annotations:
          summary: "Two gateways' clocks are at least {{ humanizeDuration $value }} apart"
          runbook_url: "docs/runbook.md#eightcountclockskew"
      # Postgres cannot say how full its disk is. The chart puts its own claim's names here.
      - record: eightcount_disk_used_ratio
        expr: >-
          max(1 - kubelet_volume_stats_available_bytes{namespace="eightcount", persistentvolumeclaim="data-eightcount-postgres-0"}
          / kubelet_volume_stats_capacity_bytes)
        labels: {disk: postgres}
      - alert: EightcountDiskFilling
        expr: max by (disk) (eightcount_disk_used_ratio) > 0.8
        for: 30m
        labels: {severity: ticket}
        annotations:
          summary: "The {{ $labels.disk }} disk is {{ humanizePercentage $value }} full"
          runbook_url: "docs/runbook.md#eightcountdiskfilling"
      - alert: EightcountDiskFull
        expr: max by (disk) (eightcount_disk_used_ratio) > 0.95
        for: 5m
        labels: {severity: page}
        annotations:
          summary: "The {{ $labels.disk }} disk is {{ humanizePercentage $value }} full"
          runbook_url: "docs/runbook.md#eightcountdiskfull"
      - alert: EightcountCertificateExpiring
        expr: min by (certificate) (eightcount_certificate_expiry_timestamp_seconds) - time() < 14 * 86400
        for: 1h
        labels: {severity: ticket}
        annotations:
          summary: "The {{ $labels.certificate }} certificate expires within two weeks"
          runbook_url: "docs/runbook.md#eightcountcertificateexpiring"
      - alert: EightcountCertificateAlmostExpired
        expr: min by (certificate) (eightcount_certificate_expiry_timestamp_seconds) - time() < 2 * 86400
        for: 15m
        labels: {severity: page}
        annotations:
          summary: "The {{ $labels.certificate }} certificate expires within two days"
          runbook_url: "docs/runbook.md#eightcountcertificatealmostexpired"
      - alert: EightcountBackupStale
        expr: time() - max(eightcount_last_backup_timestamp_seconds) > 26 * 3600
        for: 1h
        labels: {severity: ticket}
        annotations:
          summary: "No backup has finished for over a day"
          runbook_url: "docs/runbook.md#eightcountbackupstale"
