# For `promtool test rules`. Each case lists every alert that fires at that time.
rule_files: [../../manifests/chart/alerts.yaml]
evaluation_interval: 5m
tests:
- name: a healthy leader and its standby
  interval: 5m
  input_series:
  - {series: 'rebalancer_cycles_total{pod="a",result="success"}', values: 0+1x160}
  - {series: 'rebalancer_last_cycle_timestamp_seconds{pod="a"}', values: 0+300x160}
  - {series: 'rebalancer_last_cycle_timestamp_seconds{pod="b"}', values: 0x160}
  - {series: 'rebalancer_policy_valid{pod="a"}', values: 1x160}
  - {series: 'rebalancer_moves_total{pod="a",outcome="Gain"}', values: 0+1x160}
  - {series: 'rebalancer_moves_total{pod="a",outcome="NeverReady"}', values: 1x160}
  - {series: 'rebalancer_predictions_total{pod="a",result="miss"}', values: 0x130 1x30}
  - {series: 'rebalancer_pods_held{pod="a",reason="Protected"}', values: 9x160}
  - {series: 'rebalancer_pods_held{pod="a",reason="BackedOff"}', values: 0x140 2x20}
  - {series: 'rebalancer_excess_replicas{pod="a",domain="zone"}', values: 5x20 0x140}
  promql_expr_test:
  - {expr: 'ALERTS{alertstate="firing"}', eval_time: 13h, exp_samples: []}

- name: nothing is scraped
  promql_expr_test:
  - expr: &firing count by (alertname) (ALERTS{alertstate="firing"})
    eval_time: 2h
    exp_samples:
    - {labels: '{alertname="RebalancerMetricsMissing"}', value: 1}

- name: cycles stop after an hour
  interval: 5m
  input_series:
  - {series: 'rebalancer_cycles_total{result="success"}', values: 1x40}
  - {series: rebalancer_last_cycle_timestamp_seconds, values: 0+300x12 3600x28}
  promql_expr_test:
  - {expr: *firing, eval_time: 2h, exp_samples: []}
  - expr: *firing
    eval_time: 3h
    exp_samples:
    - {labels: '{alertname="RebalancerNotRunning"}', value: 1}

- name: everything else goes wrong
  interval: 5m
  input_series:
  - {series: 'rebalancer_cycles_total{result="success"}', values: 0+1x160}
  - {series: rebalancer_policy_valid, values: 0x160}
  - {series: 'rebalancer_moves_total{outcome="StaysPending"}', values: 0x150 1x10}
  - {series: 'rebalancer_predictions_total{result="miss"}', values: 0x150 3x10}
  - {series: 'rebalancer_pods_held{reason="EvictionRefused"}', values: 1x160}
  - {series: 'rebalancer_pods_held{reason="Paused"}', values: 4x160}
  - {series: 'rebalancer_excess_replicas{domain="zone"}', values: 5x160}
  promql_expr_test:
  - expr: *firing
    eval_time: 13h
    exp_samples:
    - {labels: '{alertname="RebalancerPolicyRefused"}', value: 1}
    - {labels: '{alertname="RebalancerReplacementFailed"}', value: 1}
    - {labels: '{alertname="RebalancerMispredicts"}', value: 1}
    - {labels: '{alertname="RebalancerEvictionsRefused"}', value: 1}
    - {labels: '{alertname="RebalancerStopped"}', value: 1}
    - {labels: '{alertname="RebalancerZonesUneven"}', value: 1}
