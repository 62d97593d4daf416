apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: iotdb-backup-cache # A backup without its cache stores everything again.
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests:
      storage: 5Gi
---
apiVersion: batch/v1
kind: CronJob
metadata:
  name: iotdb-backup
spec:
  schedule: '0 2 * * *'
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      backoffLimit: 2
      activeDeadlineSeconds: 82800 # A run that never ended would keep the next from starting.
      template:
        spec:
          restartPolicy: Never
          automountServiceAccountToken: false
          terminationGracePeriodSeconds: 300
          securityContext:
            runAsNonRoot: true
            runAsUser: 1000
            fsGroup: 1000
          volumes:
            - name: cache
              persistentVolumeClaim:
                claimName: iotdb-backup-cache
          containers:
            - name: backup
              image: example.com/iotdb-backup # Your own, with iotdb-backup and curl.
              volumeMounts:
                - { name: cache, mountPath: /cache }
              envFrom:
                - secretRef: { name: iotdb-backup } # IOTDB_PASSWORD, AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY
              env:
                - { name: REPO, value: 's3://backups/db1' }
                - { name: STORE_FLAGS, value: '' } # Such as --s3-endpoint https://host:9000
                - { name: IOTDB_HOST, value: db1 }
                - { name: ENCRYPT_TO, value: '' } # The public key that age-keygen prints.
                - { name: CACHE_DIR, value: /cache }
                - { name: METRICS_FILE, value: /tmp/iotdb-backup.prom }
                - { name: METRICS_URL, value: 'http://pushgateway:9091/metrics/job/iotdb-backup/instance/db1' }
              command: [sh, -c]
              args:
                - |
                  iotdb-backup backup --repo "$REPO" $STORE_FLAGS -h "$IOTDB_HOST" --all \
                    --encrypt-to "$ENCRYPT_TO" --keep-within 14d --cache-dir "$CACHE_DIR" &
                  backup=$!
                  # The shell gets the pod's signal, and must pass it on.
                  trap 'kill $backup; wait $backup' TERM
                  wait $backup
                  result=$?
                  iotdb-backup status --repo "$REPO" $STORE_FLAGS --max-age 26h --metrics-file "$METRICS_FILE"
                  curl --silent --show-error --fail --max-time 30 -X PUT --data-binary "@$METRICS_FILE" "$METRICS_URL"
                  exit $result
