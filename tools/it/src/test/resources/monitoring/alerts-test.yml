# Stories for "promtool test rules". Series have one sample a minute.
rule_files:
  - alerts.yml

tests:
  - name: a busy, healthy pair that fails over raises nothing
    interval: 1m
    input_series:
      - { series: 'heddle_scheduler_seconds_since_last_pass{job="a",instance="rm1"}', values: "1x30 stale" }
      - { series: 'heddle_scheduler_seconds_since_last_pass{job="a",instance="rm2"}', values: "_x33 1x60" }
      - { series: 'heddle_scheduler_oldest_waiting_ask_seconds{job="a",instance="rm1"}', values: "0+60x30" }
      - { series: 'heddle_scheduler_waiting_asks_by_cause_user_limit{job="a",instance="rm1"}', values: "9x30" }
      - { series: 'heddle_scheduler_waiting_asks_by_cause_too_large{job="a",instance="rm1"}', values: "1x10 0x20" }
      - { series: 'heddle_scheduler_pass_failures{job="a",instance="rm1"}', values: "0x30" }
      - { series: 'heddle_scheduler_policy_failures{job="a",instance="rm1"}', values: "0x30" }
      - { series: 'heddle_scheduler_plugin_failures{job="a",instance="rm1"}', values: "4x30" }
      - { series: 'heddle_scheduler_gang_timeouts{job="a",instance="rm1"}', values: "0x10 1x20" }
    promql_expr_test:
      - expr: count_over_time(ALERTS{alertstate="firing"}[90m])
        eval_time: 90m
        exp_samples: []

  - name: each fault raises its alert
    interval: 1m
    input_series:
      - { series: 'heddle_scheduler_seconds_since_last_pass{job="a"}', values: "0+60x70" }
      - { series: 'heddle_scheduler_seconds_since_last_pass{job="gone"}', values: "1x30 stale" }
      - { series: 'heddle_scheduler_oldest_waiting_ask_seconds{job="a"}', values: "0+60x70" }
      - { series: 'heddle_scheduler_waiting_asks_by_cause_too_large{job="a"}', values: "1x70" }
      - { series: 'heddle_scheduler_waiting_asks_by_cause_unknown_host{job="a"}', values: "2x70" }
      - { series: 'heddle_scheduler_masters_without_node{job="a"}', values: "1x70" }
      - { series: 'heddle_scheduler_pass_failures{job="a"}', values: "0x70" }
      - { series: 'heddle_scheduler_policy_failures{job="a"}', values: "0x70" }
      - { series: 'heddle_scheduler_plugin_failures{job="a"}', values: "0x65 1x5" }
      - { series: 'heddle_scheduler_switched_off_by_failures{job="a"}', values: "0x65 1x5" }
      - { series: 'heddle_scheduler_failing_host_n7{job="a"}', values: "_x60 1x10" }
      - { series: 'heddle_scheduler_gang_timeouts{job="a"}', values: "0x30 1x10 2x10 3x20" }
    promql_expr_test:
      - expr: count by (alertname, job, cause, host) (ALERTS{alertstate="firing"})
        eval_time: 70m
        exp_samples:
          - { labels: '{alertname="HeddleSchedulerStalled",job="a"}', value: 1 }
          - { labels: '{alertname="HeddleSchedulerMissing",job="gone"}', value: 1 }
          - { labels: '{alertname="HeddleAskWaitsLong",job="a"}', value: 1 }
          - { labels: '{alertname="HeddleAskFitsNoNode",job="a",cause="too_large"}', value: 1 }
          - { labels: '{alertname="HeddleAskFitsNoNode",job="a",cause="unknown_host"}', value: 1 }
          - { labels: '{alertname="HeddleMasterHasNoNode",job="a"}', value: 1 }
          - { labels: '{alertname="HeddleExceptions",job="a"}', value: 1 }
          - { labels: '{alertname="HeddleSwitchedItselfOff",job="a"}', value: 1 }
          - { labels: '{alertname="HeddleNodeFails",job="a",host="n7"}', value: 1 }
          - { labels: '{alertname="HeddleGangsTimeOut",job="a"}', value: 1 }
