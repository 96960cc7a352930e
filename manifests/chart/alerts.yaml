# Prometheus rules, for a scraped Deployment or for runs that use --pushgateway-url.
groups:
- name: rebalancer
  rules:
  - alert: RebalancerMetricsMissing
    expr: absent(rebalancer_cycles_total)
    for: 1h
    labels: {severity: warning}
    annotations:
      summary: No metrics arrive from rebalancer. Scrape it, or give it --pushgateway-url.
  # A standby never ends a cycle, so the newest time of all replicas counts.
  - alert: RebalancerNotRunning
    expr: time() - max without (instance, pod) (rebalancer_last_cycle_timestamp_seconds) > 3600
    for: 30m
    labels: {severity: warning}
    annotations:
      summary: Cycles have stopped or keep failing. Read the log.
  - alert: RebalancerPolicyRefused
    expr: rebalancer_policy_valid == 0
    for: 15m
    labels: {severity: warning}
    annotations:
      summary: The old policy is still in force, and a restart would fail. Run `rebalancer validate`.
  - alert: RebalancerReplacementFailed
    expr: increase(rebalancer_moves_total{outcome=~"StaysPending|NoReplacement|NeverReady"}[1h]) > 0
    labels: {severity: warning}
    annotations:
      summary: A moved pod has no working replacement. See the RebalanceFailed Events.
  - alert: RebalancerMispredicts
    expr: increase(rebalancer_predictions_total{result="miss"}[6h]) >= 3
    labels: {severity: warning}
    annotations:
      summary: Pods land elsewhere than predicted. Run `rebalancer verify`; check --scheduler-config.
  - alert: RebalancerEvictionsRefused
    expr: rebalancer_pods_held{reason="EvictionRefused"} > 0
    for: 1h
    labels: {severity: warning}
    annotations:
      summary: The API server refuses evictions. The log names the right or the webhook.
  - alert: RebalancerStopped
    expr: rebalancer_pods_held{reason=~"Paused|ClusterUnhealthy|BackedOff"} > 0
    for: 12h
    labels: {severity: info}
    annotations:
      summary: A pause, brake or back-off has held pods for 12 hours. `rebalancer plan` says why.
  - alert: RebalancerZonesUneven
    expr: rebalancer_excess_replicas{domain="zone"} > 0
    for: 12h
    labels: {severity: info}
    annotations:
      summary: Replicas stay uneven over zones. `rebalancer plan` says what would unblock them.
