apiVersion: batch/v1
kind: Job
metadata: { generateName: iotdb- } # for kubectl create
spec:
  completionMode: Indexed
  completions: 8
  parallelism: 4
  backoffLimitPerIndex: 6
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: export
          image: example.com/iotdb-backup
          envFrom: [{ secretRef: { name: iotdb-backup } }] # IOTDB_PASSWORD, AWS_ACCESS_KEY_ID, …
          env:
            - name: JOB
              valueFrom: { fieldRef: { fieldPath: "metadata.labels['batch.kubernetes.io/job-name']" } }
          command: [sh, -c]
          args:
            - exec iotdb-backup export -h iotdb --all -c gzip -f s3://backups/$JOB
              --shard $((JOB_COMPLETION_INDEX + 1))/8 --resume
