# Every process reports the totals of the whole cluster, so these rules take max, never sum, across processes.
groups:
  - name: tidings-objectives
    rules:
      # Prometheus 3 stores the bound 2 as "2.0".
      - alert: TidingsCriticalSlow
        expr: |
          max by (lane) (
            1 - increase(tidings_send_latency_seconds_bucket{priority="CRITICAL", le=~"2([.]0)?"}[5m])
              / ignoring (le) increase(tidings_send_latency_seconds_count[5m])
          ) > 0.01
        labels: { severity: critical }
        annotations:
          summary: Over 1% of {{ $labels.lane }} took more than 2 s to reach a provider.

      - alert: TidingsHighSlow
        expr: |
          max by (lane) (
            1 - increase(tidings_send_latency_seconds_bucket{priority="HIGH", le=~"30([.]0)?"}[5m])
              / ignoring (le) increase(tidings_send_latency_seconds_count[5m])
          ) > 0.01
        labels: { severity: warning }
        annotations:
          summary: Over 1% of {{ $labels.lane }} took more than 30 s to reach a provider.

      # The histogram counts only what was sent, so it says nothing of a lane that has stopped.
      - alert: TidingsCriticalWaiting
        expr: max by (lane) (tidings_lane_oldest_waiting_seconds{priority="CRITICAL"}) > 2
        for: 30s
        labels: { severity: critical }
        annotations:
          summary: Messages in {{ $labels.lane }} are waiting for more than 2 s.

      - alert: TidingsHighWaiting
        expr: max by (lane) (tidings_lane_oldest_waiting_seconds{priority="HIGH"}) > 30
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: Messages in {{ $labels.lane }} are waiting for more than 30 s.

      # increase() would miss the first dead letter of a reason, whose series starts at 1. Looking back a day for the
      # earlier value keeps a gap in the scrapes from making old ones look new.
      - alert: TidingsNewDeadLetters
        expr: |
          max by (channel, reason) (tidings_dead_letters_total)
          > (
            max by (channel, reason) (last_over_time(tidings_dead_letters_total[1d] offset 10m))
            or 0 * max by (channel, reason) (tidings_dead_letters_total)
          )
        labels: { severity: warning }
        annotations:
          summary: New {{ $labels.channel }} dead letters, with the reason {{ $labels.reason }}.

  - name: tidings-health
    rules:
      - alert: TidingsProjectionStalled
        expr: |
          max by (projection) (tidings_projection_lag_seconds) > 30
          unless max by (projection) (tidings_projection_rebuilding) == 1
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: The {{ $labels.projection }} projection is more than 30 s behind the log.

      - alert: TidingsRebuildUnfinished
        expr: max by (projection) (tidings_projection_rebuilding) == 1
        for: 15m
        labels: { severity: critical }
        annotations:
          summary: Nothing is sent until the {{ $labels.projection }} projection is rebuilt.

      # Half open counts too: the breaker of a provider that stays down goes back and forth between the two.
      - alert: TidingsBreakerOpen
        expr: max by (provider, channel) (tidings_provider_breaker) > 0
        for: 1m
        labels: { severity: warning }
        annotations:
          summary: The breaker of {{ $labels.provider }} is open for {{ $labels.channel }}.

      - alert: TidingsUnreadableMessages
        expr: max(tidings_unreadable_messages) > 0
        labels: { severity: warning }
        annotations:
          summary: The broker has set aside messages that could not be read.

      - alert: TidingsDependencyDown
        expr: min by (dependency) (tidings_dependency_up) == 0
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: A process cannot reach the {{ $labels.dependency }} store.

      - alert: TidingsAbsent
        expr: absent(tidings_build_info)
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: No Tidings process is being scraped, so no other alert can fire.
