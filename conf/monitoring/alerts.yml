# Prometheus rules for HeddleScheduler. docs/monitoring.md says how to scrape the ResourceManagers.
groups:
  - name: heddle
    rules:
      - alert: HeddleSchedulerStalled
        expr: heddle_scheduler_seconds_since_last_pass > 60
        for: 1m
        labels:
          severity: critical
        annotations:
          summary: The scheduler on {{ $labels.instance }} has stopped looking for work.
          description: Save the ResourceManager's /stacks, and fail over or restart it.

      # A standby has no scheduler, so this looks at all the ResourceManagers of a job together.
      - alert: HeddleSchedulerMissing
        expr: >-
          max by (job) (max_over_time(heddle_scheduler_seconds_since_last_pass[6h]))
          unless max by (job) (heddle_scheduler_seconds_since_last_pass)
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: No ResourceManager of {{ $labels.job }} reports an active HeddleScheduler.
          description: None is active, none can be scraped, or Heddle was rolled back.

      - alert: HeddleAskWaitsLong
        expr: heddle_scheduler_oldest_waiting_ask_seconds > 3600
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: An ask has had no container for over an hour.
          description: See who waits, and why, at /heddle/ on {{ $labels.instance }}.

      # No amount of free room ends these waits.
      - alert: HeddleAskFitsNoNode
        expr: >-
          label_replace(
            {__name__=~"heddle_scheduler_waiting_asks_by_cause_(too_large|unknown_host|partition)"},
            "cause", "$1", "__name__", ".*_by_cause_(.*)"
          ) > 0
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: Asks wait that no node of the cluster can serve ({{ $labels.cause }}).
          description: Change the job, or add the node. It is named at /heddle/ on {{ $labels.instance }}.

      - alert: HeddleMasterHasNoNode
        expr: heddle_scheduler_masters_without_node > 0
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: A rule or a plugin keeps an ApplicationMaster off every node, so its job cannot start.
          description: Add such a node, or change the rule. It is named at /heddle/ on {{ $labels.instance }}.

      - alert: HeddleExceptions
        expr: >-
          increase(heddle_scheduler_pass_failures[10m])
          + increase(heddle_scheduler_policy_failures[10m])
          + increase(heddle_scheduler_plugin_failures[10m]) > 0
          or increase(heddle_scheduler_usage_failures[10m]) > 0
        labels:
          severity: warning
        annotations:
          summary: A pass, a policy, a plugin or the count of use has thrown an exception.
          description: Scheduling goes on. The log of {{ $labels.instance }} names what throws.

      - alert: HeddleSwitchedItselfOff
        expr: heddle_scheduler_switched_off_by_failures > 0
        labels:
          severity: critical
        annotations:
          summary: Heddle's passes kept failing, so Hadoop's own loop places containers, and no rule holds.
          description: The log of {{ $labels.instance }} names what throws. A queue refresh switches Heddle on again.

      # The metric of each such host has the host in its name.
      - alert: HeddleNodeFails
        expr: >-
          label_replace(
            {__name__=~"heddle_scheduler_failing_host_.+"},
            "host", "$1", "__name__", ".*_failing_host_(.+)"
          ) > 0
        labels:
          severity: warning
        annotations:
          summary: The host {{ $labels.host }} fails containers soon after their launch.
          description: Look at its NodeManager's log. The node is named at /heddle/ on {{ $labels.instance }}.

      - alert: HeddleGangsTimeOut
        expr: increase(heddle_scheduler_gang_timeouts[1h]) > 2
        labels:
          severity: warning
        annotations:
          summary: Gangs keep giving their room back before they are whole.
          description: Make them smaller, or raise their queue's heddle.gang.timeout or capacity.
