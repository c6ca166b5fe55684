# For `promtool test rules`: each alert fires on the trouble that it is for.
rule_files: [../../deploy/prometheus/alerts.yml]
evaluation_interval: 1m
tests:
  - interval: 1m
    input_series:
      - { series: 'whisk_healthy{stage="clusterer"}', values: 1x5 stale }
      - { series: 'whisk_healthy{stage="extractor"}', values: 1x40 }
      - { series: 'whisk_healthy{stage="ingest"}', values: 1x5 stale }
      - { series: 'whisk_lag_records{stage="traverser"}', values: 0+500x40 }
      - { series: 'whisk_lag_records{stage="preprocessor"}', values: 90000-500x40 }
      - { series: 'whisk_publish_delay_seconds_bucket{le="10"}', values: 0+1x40 }
      - { series: 'whisk_publish_delay_seconds_bucket{le="30"}', values: 0+9x40 }
      - { series: 'whisk_publish_delay_seconds_bucket{le="+Inf"}', values: 0+9x40 }
      - { series: whisk_dead_letters_total, values: 0+10x40 }
      - { series: 'whisk_texts_in_total{stage="preprocessor"}', values: 0+100x40 }
      - { series: 'whisk_texts_rejected_total{stage="extractor"}', values: 0+1x40 }
      - { series: 'whisk_restores_total{stage="publisher"}', values: 0+20x40 }
      - { series: whisk_failed_ticks_total, values: 0+1x40 }
    promql_expr_test:
      - expr: count(ALERTS{alertstate="firing", alertname!~".*Fails"})
        eval_time: 5m
        exp_samples: []
      - expr: count by (alertname, stage) (ALERTS{alertstate="firing"})
        eval_time: 35m
        exp_samples:
          - { labels: '{alertname="WhiskStageDown", stage="clusterer"}', value: 1 }
          - { labels: '{alertname="WhiskFallingBehind", stage="traverser"}', value: 1 }
          - { labels: '{alertname="WhiskSummariesLate"}', value: 1 }
          - { labels: '{alertname="WhiskRejectingTexts"}', value: 1 }
          - { labels: '{alertname="WhiskQuotingFails", stage="extractor"}', value: 1 }
          - { labels: '{alertname="WhiskTickFails"}', value: 1 }
          - { labels: '{alertname="WhiskKeepsRestoring", stage="publisher"}', value: 1 }
