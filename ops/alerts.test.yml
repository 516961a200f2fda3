# promtool test rules ops/alerts.test.yml
rule_files: [alerts.yml]
evaluation_interval: 30s

tests:
  - name: slow CRITICAL sends fire once for all processes, and an idle or quick lane does not
    interval: 1m
    input_series:
      - series: 'tidings_send_latency_seconds_count{instance="a", lane="critical.sms", priority="CRITICAL"}'
        values: '0x5 100+100x20'
      - series: 'tidings_send_latency_seconds_bucket{instance="a", lane="critical.sms", priority="CRITICAL", le="2"}'
        values: '0x5 100+100x9 1090+90x10'
      - series: 'tidings_send_latency_seconds_count{instance="b", lane="critical.sms", priority="CRITICAL"}'
        values: '0x5 100+100x20'
      - series: 'tidings_send_latency_seconds_bucket{instance="b", lane="critical.sms", priority="CRITICAL", le="2"}'
        values: '0x5 100+100x9 1090+90x10'
    alert_rule_test:
      - { alertname: TidingsCriticalSlow, eval_time: 5m, exp_alerts: [] }
      - { alertname: TidingsCriticalSlow, eval_time: 15m, exp_alerts: [] }
      - alertname: TidingsCriticalSlow
        eval_time: 20m
        exp_alerts:
          - exp_labels: { severity: critical, lane: critical.sms }
            exp_annotations: { summary: 'Over 1% of critical.sms took more than 2 s to reach a provider.' }

  - name: HIGH sends have 30 s, and BULK sends no objective
    interval: 1m
    input_series:
      - series: 'tidings_send_latency_seconds_count{instance="a", lane="high.email", priority="HIGH"}'
        values: '0x5 100+100x20'
      - series: 'tidings_send_latency_seconds_bucket{instance="a", lane="high.email", priority="HIGH", le="30.0"}'
        values: '0x5 100+100x9 1090+90x10'
      - series: 'tidings_send_latency_seconds_count{instance="a", lane="bulk.email", priority="BULK"}'
        values: '0x5 100+100x20'
      - series: 'tidings_send_latency_seconds_bucket{instance="a", lane="bulk.email", priority="BULK", le="30.0"}'
        values: '0x5 100+100x9 1090+90x10'
    alert_rule_test:
      - { alertname: TidingsHighSlow, eval_time: 15m, exp_alerts: [] }
      - alertname: TidingsHighSlow
        eval_time: 20m
        exp_alerts:
          - exp_labels: { severity: warning, lane: high.email }
            exp_annotations: { summary: 'Over 1% of high.email took more than 30 s to reach a provider.' }

  - name: a lane that has stopped fires at its own limit
    interval: 1m
    input_series:
      - series: 'tidings_lane_oldest_waiting_seconds{lane="critical.sms", priority="CRITICAL"}'
        values: '0 1 2 3+60x10'
      - series: 'tidings_lane_oldest_waiting_seconds{lane="high.push", priority="HIGH"}'
        values: '20x5 31+60x7'
      - series: 'tidings_lane_oldest_waiting_seconds{lane="bulk.sms", priority="BULK"}'
        values: '900x13'
    alert_rule_test:
      - { alertname: TidingsCriticalWaiting, eval_time: 2m, exp_alerts: [] }
      - alertname: TidingsCriticalWaiting
        eval_time: 4m
        exp_alerts:
          - exp_labels: { severity: critical, lane: critical.sms }
            exp_annotations: { summary: 'Messages in critical.sms are waiting for more than 2 s.' }
      - { alertname: TidingsHighWaiting, eval_time: 5m, exp_alerts: [] }
      - alertname: TidingsHighWaiting
        eval_time: 7m
        exp_alerts:
          - exp_labels: { severity: critical, lane: high.push }
            exp_annotations: { summary: 'Messages in high.push are waiting for more than 30 s.' }

  - name: the first dead letter of a reason fires, then clears, and a second fires again
    interval: 1m
    input_series:
      - series: 'tidings_dead_letters_total{instance="a", channel="SMS", reason="INVALID_ADDRESS"}'
        values: '_x20 1x20 2x20'
    alert_rule_test:
      - { alertname: TidingsNewDeadLetters, eval_time: 19m, exp_alerts: [] }
      - alertname: TidingsNewDeadLetters
        eval_time: 20m
        exp_alerts:
          - exp_labels: { severity: warning, channel: SMS, reason: INVALID_ADDRESS }
            exp_annotations: { summary: 'New SMS dead letters, with the reason INVALID_ADDRESS.' }
      - { alertname: TidingsNewDeadLetters, eval_time: 35m, exp_alerts: [] }
      - alertname: TidingsNewDeadLetters
        eval_time: 42m
        exp_alerts:
          - exp_labels: { severity: warning, channel: SMS, reason: INVALID_ADDRESS }
            exp_annotations: { summary: 'New SMS dead letters, with the reason INVALID_ADDRESS.' }
      - { alertname: TidingsNewDeadLetters, eval_time: 55m, exp_alerts: [] }

  - name: old dead letters stay quiet after a gap in the scrapes and a new process
    interval: 1m
    input_series:
      - series: 'tidings_dead_letters_total{instance="a", channel="SMS", reason="INVALID_ADDRESS"}'
        values: '7x20'
      - series: 'tidings_dead_letters_total{instance="b", channel="SMS", reason="INVALID_ADDRESS"}'
        values: '_x60 7x20'
    alert_rule_test:
      - { alertname: TidingsNewDeadLetters, eval_time: 62m, exp_alerts: [] }

  - name: a projection that is behind fires, and one that is being rebuilt has 15 minutes
    interval: 1m
    input_series:
      - series: 'tidings_projection_lag_seconds{projection="relay"}'
        values: '0 0 45 0 40+60x20'
      - series: 'tidings_projection_rebuilding{projection="relay"}'
        values: '0x24'
      - series: 'tidings_projection_lag_seconds{projection="deliveries"}'
        values: '90000x24'
      - series: 'tidings_projection_rebuilding{projection="deliveries"}'
        values: '1x24'
    alert_rule_test:
      - { alertname: TidingsProjectionStalled, eval_time: 3m, exp_alerts: [] }
      - alertname: TidingsProjectionStalled
        eval_time: 6m
        exp_alerts:
          - exp_labels: { severity: critical, projection: relay }
            exp_annotations: { summary: 'The relay projection is more than 30 s behind the log.' }
      - { alertname: TidingsRebuildUnfinished, eval_time: 14m, exp_alerts: [] }
      - alertname: TidingsRebuildUnfinished
        eval_time: 16m
        exp_alerts:
          - exp_labels: { severity: critical, projection: deliveries }
            exp_annotations: { summary: 'Nothing is sent until the deliveries projection is rebuilt.' }

  - name: a breaker fires until it closes, through its probes
    interval: 1m
    input_series:
      - series: 'tidings_provider_breaker{provider="twilio", channel="SMS"}'
        values: '0 2 1 2 0'
    alert_rule_test:
      - alertname: TidingsBreakerOpen
        eval_time: 2m
        exp_alerts:
          - exp_labels: { severity: warning, provider: twilio, channel: SMS }
            exp_annotations: { summary: 'The breaker of twilio is open for SMS.' }
      - { alertname: TidingsBreakerOpen, eval_time: 4m, exp_alerts: [] }

  - name: one unreadable message fires
    interval: 1m
    input_series:
      - series: 'tidings_unreadable_messages'
        values: '0 1'
    alert_rule_test:
      - { alertname: TidingsUnreadableMessages, eval_time: 0m, exp_alerts: [] }
      - alertname: TidingsUnreadableMessages
        eval_time: 1m
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations: { summary: 'The broker has set aside messages that could not be read.' }

  - name: a store that one process cannot reach fires
    interval: 1m
    input_series:
      - series: 'tidings_dependency_up{instance="a", dependency="broker"}'
        values: '1x5'
      - series: 'tidings_dependency_up{instance="b", dependency="broker"}'
        values: '1 1 0 0 0'
    alert_rule_test:
      - { alertname: TidingsDependencyDown, eval_time: 1m, exp_alerts: [] }
      - alertname: TidingsDependencyDown
        eval_time: 3m
        exp_alerts:
          - exp_labels: { severity: critical, dependency: broker }
            exp_annotations: { summary: 'A process cannot reach the broker store.' }

  - name: silence fires
    interval: 1m
    input_series:
      - series: 'tidings_build_info'
        values: '1 1 1 stale'
    alert_rule_test:
      - { alertname: TidingsAbsent, eval_time: 2m, exp_alerts: [] }
      - alertname: TidingsAbsent
        eval_time: 6m
        exp_alerts:
          - exp_labels: { severity: critical }
            exp_annotations: { summary: 'No Tidings process is being scraped, so no other alert can fire.' }
