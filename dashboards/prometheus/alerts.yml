# Alerts for real load and for firedrill serve. They need a scrape at least every 15 seconds.
# The limits on errors and latency are those that "firedrill capacity" uses by default.
groups:
  - name: firedrill
    rules:
      - alert: FiredrillStartsFailing
        expr: |
          sum by (job, flow) (rate(firedrill_starts_total{outcome="failed"}[1m]))
            / sum by (job, flow) (rate(firedrill_starts_total[1m])) > 0.001
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $value | humanizePercentage }} of the starts of {{ $labels.flow }} fail."

      - alert: FiredrillStartsSlow
        expr: histogram_quantile(0.99, sum by (job, flow, le) (rate(firedrill_start_duration_seconds_bucket[1m]))) > 1
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: "The p99 of {{ $labels.flow }} is {{ $value | humanizeDuration }}."

      - alert: FiredrillStartsDropped
        expr: sum by (job, instance) (rate(firedrill_starts_total{outcome="dropped"}[1m])) > 0
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} drops starts, so the database gets less load than was asked for."

      - alert: FiredrillGeneratorBehind
        expr: firedrill_generator_lag_seconds > 0.1
        for: 30s
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} sends {{ $value | humanizeDuration }} late. Give it more CPU, or use more shards."

      - alert: FiredrillRequestsThrottled
        expr: |
          sum by (job, op) (rate(firedrill_requests_total{code=~"ABORTED|RESOURCE_EXHAUSTED|DEADLINE_EXCEEDED|UNAVAILABLE"}[1m]))
            / sum by (job, op) (rate(firedrill_requests_total[1m])) > 0.01
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value | humanizePercentage }} of {{ $labels.op }} requests fail for load or contention."

      - alert: FiredrillListenersBehind
        expr: histogram_quantile(0.99, sum by (job, listener, le) (rate(firedrill_delivery_duration_seconds_bucket[1m]))) > 1
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: "The p99 of delivery to {{ $labels.listener }} is {{ $value | humanizeDuration }}."

      # Only a run can cost money, and only a run has starts in flight.
      - alert: FiredrillSpendingFast
        expr: 3600 * sum by (job) (rate(firedrill_billed_dollars_total[1m]) and on (job, instance) firedrill_starts_in_flight) > 50
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: 'This load costs ${{ $value | printf "%.0f" }} an hour on Firestore.'
