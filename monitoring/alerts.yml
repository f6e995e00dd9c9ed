# Prometheus rules for Lazaret's metrics. docs/metrics.md describes them.
groups:
  - name: lazaret-serve
    rules:
      - alert: LazaretPartitionStuck
        expr: max by (consumergroup, topic, partition) (lazaret_consumergroup_status{status=~"stuck|blocked"}) == 1
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.consumergroup }} is stuck on {{ $labels.topic }}[{{ $labels.partition }}]"
      - alert: LazaretPartitionUnreadable
        expr: max by (consumergroup, topic, status) (lazaret_consumergroup_status{status=~"open-transaction|offsets-gone|unavailable"}) == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.consumergroup }} on {{ $labels.topic }}: {{ $labels.status }}"
      - alert: LazaretPartitionLag
        expr: max by (consumergroup, topic, partition) (lazaret_consumergroup_lag) > 10000
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.consumergroup }} is {{ $value }} behind on {{ $labels.topic }}[{{ $labels.partition }}]"
      - alert: LazaretCaseUnattended
        expr: max by (consumergroup, topic) (lazaret_oldest_open_case_age_seconds) > 86400
        labels: {severity: warning}
        annotations:
          summary: "A case of {{ $labels.consumergroup }} on {{ $labels.topic }} has been open for over a day"
      - alert: LazaretRecordsAtRisk
        expr: max by (kind, consumergroup, topic) (lazaret_alerts_firing{kind=~"uncollected|expiring|unowned"}) > 0
        labels: {severity: warning}
        annotations:
          summary: "Records of {{ $labels.topic }} are {{ $labels.kind }}"
      - alert: LazaretServeFailing
        expr: lazaret_serve_duty_up == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "lazaret serve fails at {{ $labels.duty }}"
  - name: lazaret-consumers
    rules:
      - alert: LazaretBreakerOpen
        expr: max by (consumergroup) (lazaret_consumer_breaker{state=~"open|paused"}) == 1
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "The breaker of {{ $labels.consumergroup }} is open"
      - alert: LazaretConsumerBlocked
        expr: max by (consumergroup, topic, partition) (lazaret_consumer_blocked) == 1
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.consumergroup }} cannot commit on {{ $labels.topic }}[{{ $labels.partition }}]"
      - alert: LazaretQuarantineSurge
        expr: sum by (consumergroup) (increase(lazaret_consumer_quarantined_total[5m])) > 100
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.consumergroup }} has quarantined over 100 records in five minutes"
      - alert: LazaretFirstAttemptsFailing
        expr: >
          sum by (consumergroup) (rate(lazaret_consumer_attempts_total{level="first", outcome="failed"}[5m]))
          / sum by (consumergroup) (rate(lazaret_consumer_attempts_total{level="first"}[5m])) > 0.05
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Over 5% of the first attempts of {{ $labels.consumergroup }} fail"
