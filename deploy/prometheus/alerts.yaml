# The ages suit one backup a night. Change each 26 hours together with --max-age.
groups:
  - name: iotdb-backup
    rules:
      - alert: IotdbBackupOverdue
        expr: time() - iotdb_backup_last_success_timestamp_seconds > 26 * 3600
        labels: { severity: critical }
        annotations:
          summary: 'Job {{ $labels.job_id }} of {{ $labels.repo }} has had no good backup for 26 hours.'

      - alert: IotdbBackupFailed
        expr: iotdb_backup_failures_since_success > 0
        for: 30m # A retry may still succeed.
        labels: { severity: warning }
        annotations:
          summary: 'The last run of job {{ $labels.job_id }} of {{ $labels.repo }} failed.'

      - alert: IotdbBackupDamaged
        expr: iotdb_backup_damaged_files > 0
        labels: { severity: critical }
        annotations:
          summary: '{{ $labels.repo }} has damaged files.'

      - alert: IotdbBackupUnhealthy
        expr: >-
          iotdb_backup_healthy == 0
          unless on (repo) iotdb_backup_damaged_files > 0
          unless on (repo) time() - iotdb_backup_last_success_timestamp_seconds > 26 * 3600
        labels: { severity: critical }
        annotations:
          summary: '{{ $labels.repo }} cannot be read, or has no good backup.'

      - alert: IotdbBackupShrank
        expr: iotdb_backup_last_size_bytes < 0.5 * (iotdb_backup_last_size_bytes offset 1d)
        labels: { severity: warning }
        annotations:
          summary: 'The last backup of job {{ $labels.job_id }} of {{ $labels.repo }} is under half the size of a day ago.'

      - alert: IotdbBackupMetricsStale
        expr: time() - iotdb_backup_status_timestamp_seconds > 26 * 3600
        labels: { severity: critical }
        annotations:
          summary: 'The metrics of {{ $labels.repo }} have not been written for 26 hours.'

      # The first part finds one repository that has vanished among several.
      - alert: IotdbBackupMetricsAbsent
        expr: >-
          (
            max by (repo) (max_over_time(iotdb_backup_status_timestamp_seconds[7d]))
            unless on (repo) iotdb_backup_status_timestamp_seconds
          )
          or on () absent(iotdb_backup_status_timestamp_seconds)
        for: 1h
        labels: { severity: critical }
        annotations:
          summary: 'There are no metrics of {{ or $labels.repo "any backup repository" }}.'
