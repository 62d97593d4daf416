/** How help orders the flags, by their options' keys. A flag that is in no group is shown under "Other". */
export const FLAG_GROUPS: Readonly<Record<string, string>> = {
  'The server': 'host port user passwordFile prompt password retryFor tls tlsCa tlsName tlsCert tlsKey',
  'The target server': 'toHost toPort toUser toPasswordFile toPassword toTls toTlsCa toTlsName toTlsCert toTlsKey',
  'The backup': 'folder repo from to backup asOf job skipDamaged',
  Choosing:
    'all include table database exclude where timeZone ignoreFields whereTag content structure onlyVisible allowUnmatched',
  Renaming: 'rename setTag',
  Keeping: 'keepWithin keepLast keepDaily keepWeekly keepMonthly',
  Writing:
    'overwrite since tar numbered groups partitionSeconds partitionBy partBytes ifExists ttl writeAs verify errorOutput',
  Formats: 'format fromFormat delimiter quote escape lineEnd timeFormat decimalComma bom charset',
  'Files from other programs':
    'device timeColumn seriesColumn valueColumn types header nullWords sheet dialect precision',
  Encryption: 'encryptTo identity passphraseFile decrypt cacheDir',
  S3: 's3Endpoint s3Addressing s3StorageClass s3Sse s3SseKey',
  Snapshots: 'snapshot listen advertise listenCert listenKey trustStore trustStorePasswordFile',
  Running: 'dryRun resume status every follow maxRate parallel shard queue shards lease',
  'Settings and output': 'config json quiet verbose logFile help version',
};
