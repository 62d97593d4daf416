import { createHash } from 'node:crypto';

/** Equal for two runs of one job, whatever `now()` was in each. */
export function fingerprint(job: unknown): string {
  const text = JSON.stringify(job, (key, value: unknown) => (key === 'resolved' ? undefined : value));
  return createHash('sha256').update(text).digest('hex').slice(0, 32);
}
