rule_files: [../../../monitoring/alerts.yml]
tests:
  - interval: 1m
    input_series:
      - {series: 'lazaret_consumergroup_status{consumergroup="g", topic="t", partition="7", status="stuck"}', values: 1+0x20}
      - {series: 'lazaret_consumergroup_status{consumergroup="g", topic="t", partition="8", status="backlog"}', values: 1+0x20}
      - {series: 'lazaret_consumer_breaker{consumergroup="g", state="open"}', values: 1+0x20}
      - {series: 'lazaret_consumer_breaker{consumergroup="h", state="closed"}', values: 1+0x20}
      - {series: 'lazaret_consumer_attempts_total{consumergroup="g", level="first", outcome="failed"}', values: 0+10x20}
      - {series: 'lazaret_consumer_attempts_total{consumergroup="g", level="first", outcome="succeeded"}', values: 0+90x20}
      - {series: 'lazaret_consumer_attempts_total{consumergroup="h", level="first", outcome="failed"}', values: 0+1x20}
      - {series: 'lazaret_consumer_attempts_total{consumergroup="h", level="first", outcome="succeeded"}', values: 0+99x20}
    alert_rule_test:
      - eval_time: 1m
        alertname: LazaretPartitionStuck
        exp_alerts:
          - exp_labels: {severity: critical, consumergroup: g, topic: t, partition: "7"}
            exp_annotations: {summary: "g is stuck on t[7]"}
      - {eval_time: 1m, alertname: LazaretBreakerOpen, exp_alerts: []}
      - eval_time: 3m
        alertname: LazaretBreakerOpen
        exp_alerts:
          - exp_labels: {severity: critical, consumergroup: g}
            exp_annotations: {summary: The breaker of g is open}
      - eval_time: 15m
        alertname: LazaretFirstAttemptsFailing
        exp_alerts:
          - exp_labels: {severity: warning, consumergroup: g}
            exp_annotations: {summary: Over 5% of the first attempts of g fail}
