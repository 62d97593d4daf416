# Run with: promtool test rules alerts.test.yaml
rule_files: [alerts.yaml]
evaluation_interval: 5m

# A sample goes stale after five minutes, so each series has 12 an hour.
tests:
  - name: good nights raise nothing
    interval: 5m
    input_series:
      - { series: 'iotdb_backup_status_timestamp_seconds{repo="r"}', values: '0+0x287 86400+0x288' }
      - { series: 'iotdb_backup_healthy{repo="r"}', values: '1+0x576' }
      - { series: 'iotdb_backup_damaged_files{repo="r"}', values: '0+0x576' }
      - { series: 'iotdb_backup_last_success_timestamp_seconds{repo="r",job_id="j"}', values: '0+0x287 86400+0x288' }
      - { series: 'iotdb_backup_failures_since_success{repo="r",job_id="j"}', values: '0+0x285 1 1 0+0x288' }
      - { series: 'iotdb_backup_last_size_bytes{repo="r",job_id="j"}', values: '1000+0x287 900+0x288' }
    promql_expr_test:
      - { expr: 'count_over_time(ALERTS{alertstate="firing"}[2d])', eval_time: 48h, exp_samples: [] }

  - name: a failed night is a warning, and then overdue
    interval: 5m
    input_series:
      - { series: 'iotdb_backup_healthy{repo="r"}', values: '1+0x319 0+0x12' }
      - { series: 'iotdb_backup_last_success_timestamp_seconds{repo="r",job_id="j"}', values: '0+0x332' }
      - { series: 'iotdb_backup_failures_since_success{repo="r",job_id="j"}', values: '0+0x287 1+0x44' }
    alert_rule_test:
      - alertname: IotdbBackupFailed
        eval_time: 25h
        exp_alerts:
          - exp_labels: { severity: warning, repo: r, job_id: j }
            exp_annotations: { summary: The last run of job j of r failed. }
      - { alertname: IotdbBackupOverdue, eval_time: 25h, exp_alerts: [] }
      - alertname: IotdbBackupOverdue
        eval_time: 27h
        exp_alerts:
          - exp_labels: { severity: critical, repo: r, job_id: j }
            exp_annotations: { summary: Job j of r has had no good backup for 26 hours. }
      - { alertname: IotdbBackupUnhealthy, eval_time: 27h, exp_alerts: [] }

  - name: damage and an unreadable repository each raise one alert
    interval: 5m
    input_series:
      - { series: 'iotdb_backup_healthy{repo="spoilt"}', values: '0 0' }
      - { series: 'iotdb_backup_damaged_files{repo="spoilt"}', values: '2 2' }
      - { series: 'iotdb_backup_healthy{repo="gone"}', values: '0 0' }
    alert_rule_test:
      - alertname: IotdbBackupDamaged
        eval_time: 5m
        exp_alerts:
          - exp_labels: { severity: critical, repo: spoilt }
            exp_annotations: { summary: spoilt has damaged files. }
      - alertname: IotdbBackupUnhealthy
        eval_time: 5m
        exp_alerts:
          - exp_labels: { severity: critical, repo: gone }
            exp_annotations: { summary: 'gone cannot be read, or has no good backup.' }

  - name: a backup that has lost most of its size
    interval: 5m
    input_series:
      - { series: 'iotdb_backup_last_size_bytes{repo="r",job_id="j"}', values: '1000+0x287 400+0x12' }
    alert_rule_test:
      - alertname: IotdbBackupShrank
        eval_time: 25h
        exp_alerts:
          - exp_labels: { severity: warning, repo: r, job_id: j }
            exp_annotations: { summary: The last backup of job j of r is under half the size of a day ago. }

  - name: a timer that has stopped
    interval: 5m
    input_series:
      - { series: 'iotdb_backup_status_timestamp_seconds{repo="r"}', values: '0+0x324' }
    alert_rule_test:
      - { alertname: IotdbBackupMetricsStale, eval_time: 25h, exp_alerts: [] }
      - alertname: IotdbBackupMetricsStale
        eval_time: 27h
        exp_alerts:
          - exp_labels: { severity: critical, repo: r }
            exp_annotations: { summary: The metrics of r have not been written for 26 hours. }

  - name: one repository of two vanishes
    interval: 5m
    input_series:
      - { series: 'iotdb_backup_status_timestamp_seconds{repo="kept"}', values: '0+0x36' }
      - { series: 'iotdb_backup_status_timestamp_seconds{repo="lost"}', values: '0+0x12' }
    alert_rule_test:
      - { alertname: IotdbBackupMetricsAbsent, eval_time: 90m, exp_alerts: [] }
      - alertname: IotdbBackupMetricsAbsent
        eval_time: 3h
        exp_alerts:
          - exp_labels: { severity: critical, repo: lost }
            exp_annotations: { summary: There are no metrics of lost. }

  - name: no metrics have ever come
    interval: 5m
    input_series:
      - { series: up, values: '1+0x24' }
    alert_rule_test:
      - alertname: IotdbBackupMetricsAbsent
        eval_time: 2h
        exp_alerts:
          - exp_labels: { severity: critical }
            exp_annotations: { summary: There are no metrics of any backup repository. }
