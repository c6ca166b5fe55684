groups:
  - name: whisk
    rules:
      - alert: WhiskStageDown
        expr: >-
          max by (stage) (max_over_time(whisk_healthy{stage!="ingest"}[1d]))
          unless on (stage) (max by (stage) (whisk_healthy) == 1)
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: No healthy {{ $labels.stage }} is running.
      - alert: WhiskFallingBehind
        expr: >-
          max by (stage) (whisk_lag_records) > 1000
          and max by (stage) (deriv(whisk_lag_records[5m])) >= 0
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: The {{ $labels.stage }} is not catching up with its input; add workers.
      - alert: WhiskSummariesLate
        expr: histogram_quantile(0.99, sum by (le) (rate(whisk_publish_delay_seconds_bucket[5m]))) > 10
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: Texts take over 10 seconds to reach a summary.
      - alert: WhiskRejectingTexts
        expr: >-
          sum(rate(whisk_dead_letters_total[10m]))
          > 0.05 * sum(rate(whisk_texts_in_total{stage="preprocessor"}[10m]))
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: Over 5% of the input cannot be used; the dead-letter topic says why.
      - alert: WhiskQuotingFails
        expr: sum by (stage) (increase(whisk_texts_rejected_total{stage=~"traverser|extractor"}[15m])) > 0
        labels: { severity: warning }
        annotations:
          summary: The {{ $labels.stage }} failed on a theme, whose quotes may be out of date.
      - alert: WhiskTickFails
        expr: sum(increase(whisk_failed_ticks_total[15m])) > 0
        labels: { severity: critical }
        annotations:
          summary: A stream's summary is not being updated; the clusterer's log names it.
      - alert: WhiskKeepsRestoring
        expr: sum by (stage) (increase(whisk_restores_total[15m])) > 100
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: Partitions of the {{ $labels.stage }} keep changing hands or failing to commit.
