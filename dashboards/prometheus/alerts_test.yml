# promtool test rules alerts_test.yml
rule_files: [alerts.yml]
evaluation_interval: 15s
tests:
  - name: a healthy run, beside a busy server, raises nothing
    interval: 15s
    input_series:
      - {series: 'firedrill_starts_total{job="run",instance="a",flow="buy",outcome="ok"}', values: 0+15000x20}
      - {series: 'firedrill_starts_total{job="run",instance="a",flow="buy",outcome="failed"}', values: 0+10x20}
      - {series: 'firedrill_starts_total{job="run",instance="a",flow="buy",outcome="dropped"}', values: 0x20}
      - {series: 'firedrill_starts_total{job="run",instance="a",flow="idle",outcome="failed"}', values: 0x20}
      - {series: 'firedrill_start_duration_seconds_bucket{job="run",instance="a",flow="buy",le="1"}', values: 0+995x20}
      - {series: 'firedrill_start_duration_seconds_bucket{job="run",instance="a",flow="buy",le="+Inf"}', values: 0+1000x20}
      - {series: 'firedrill_generator_lag_seconds{job="run",instance="a"}', values: 0 0 0.5 0x17}
      - {series: 'firedrill_requests_total{job="run",instance="a",op="commit",code="OK"}', values: 0+100x20}
      - {series: 'firedrill_requests_total{job="run",instance="a",op="commit",code="ALREADY_EXISTS"}', values: 0+100x20}
      - {series: 'firedrill_requests_total{job="run",instance="a",op="commit",code="ABORTED"}', values: 0+1x20}
      - {series: 'firedrill_billed_dollars_total{job="serve",instance="s"}', values: 0+10x20}
    promql_expr_test:
      - {expr: 'count_over_time(ALERTS{alertstate="firing"}[5m])', eval_time: 5m, exp_samples: []}

  - name: failures and latencies are added over shards
    interval: 15s
    input_series:
      - {series: 'firedrill_starts_total{job="run",instance="a",flow="buy",outcome="ok"}', values: 0+100x20}
      - {series: 'firedrill_starts_total{job="run",instance="b",flow="buy",outcome="ok"}', values: 0+80x20}
      - {series: 'firedrill_starts_total{job="run",instance="b",flow="buy",outcome="failed"}', values: 0+20x20}
      - {series: 'firedrill_start_duration_seconds_bucket{job="run",instance="a",flow="buy",le="1"}', values: 0+100x20}
      - {series: 'firedrill_start_duration_seconds_bucket{job="run",instance="a",flow="buy",le="3"}', values: 0+100x20}
      - {series: 'firedrill_start_duration_seconds_bucket{job="run",instance="a",flow="buy",le="+Inf"}', values: 0+100x20}
      - {series: 'firedrill_start_duration_seconds_bucket{job="run",instance="b",flow="buy",le="1"}', values: 0+96x20}
      - {series: 'firedrill_start_duration_seconds_bucket{job="run",instance="b",flow="buy",le="3"}', values: 0+100x20}
      - {series: 'firedrill_start_duration_seconds_bucket{job="run",instance="b",flow="buy",le="+Inf"}', values: 0+100x20}
      - {series: 'firedrill_requests_total{job="run",instance="a",op="commit",code="OK"}', values: 0+150x20}
      - {series: 'firedrill_requests_total{job="run",instance="b",op="commit",code="ABORTED"}', values: 0+50x20}
      - {series: 'firedrill_delivery_duration_seconds_bucket{job="run",instance="a",listener="board",le="5"}', values: 0+10x20}
      - {series: 'firedrill_delivery_duration_seconds_bucket{job="run",instance="a",listener="board",le="+Inf"}', values: 0+100x20}
    alert_rule_test:
      - {alertname: FiredrillStartsFailing, eval_time: 45s, exp_alerts: []}
      - alertname: FiredrillStartsFailing
        eval_time: 3m
        exp_alerts:
          - exp_labels: {severity: critical, job: run, flow: buy}
            exp_annotations: {summary: 10% of the starts of buy fail.}
      - alertname: FiredrillStartsSlow
        eval_time: 3m
        exp_alerts:
          - exp_labels: {severity: warning, job: run, flow: buy}
            exp_annotations: {summary: The p99 of buy is 2s.}
      - alertname: FiredrillRequestsThrottled
        eval_time: 3m
        exp_alerts:
          - exp_labels: {severity: warning, job: run, op: commit}
            exp_annotations: {summary: 25% of commit requests fail for load or contention.}
      - alertname: FiredrillListenersBehind
        eval_time: 3m
        exp_alerts:
          - exp_labels: {severity: warning, job: run, listener: board}
            exp_annotations: {summary: The p99 of delivery to board is 5s.}

  - name: a generator in trouble is named
    interval: 15s
    input_series:
      - {series: 'firedrill_starts_total{job="run",instance="a",flow="buy",outcome="dropped"}', values: 0x20}
      - {series: 'firedrill_starts_total{job="run",instance="b",flow="buy",outcome="dropped"}', values: 0+5x20}
      - {series: 'firedrill_generator_lag_seconds{job="run",instance="b"}', values: 0.25x20}
      - {series: 'firedrill_starts_in_flight{job="run",instance="b"}', values: 7x20}
      - {series: 'firedrill_billed_dollars_total{job="run",instance="b"}', values: 0+0.25x20}
    alert_rule_test:
      - alertname: FiredrillStartsDropped
        eval_time: 1m
        exp_alerts:
          - exp_labels: {severity: critical, job: run, instance: b}
            exp_annotations: {summary: "b drops starts, so the database gets less load than was asked for."}
      - alertname: FiredrillGeneratorBehind
        eval_time: 1m
        exp_alerts:
          - exp_labels: {severity: critical, job: run, instance: b}
            exp_annotations: {summary: "b sends 250ms late. Give it more CPU, or use more shards."}
      - alertname: FiredrillSpendingFast
        eval_time: 3m
        exp_alerts:
          - exp_labels: {severity: warning, job: run}
            exp_annotations: {summary: This load costs $60 an hour on Firestore.}
