import { randomUUID } from 'node:crypto';
import { BackupError } from '../../util/errors.js';
import { pause } from '../../util/retry.js';
import { UNFINISHED } from '../store.js';
import { type Bucket, md5Of, newWriterMetadata } from './bucket.js';

const CLAIM = '.claim-';
const FIRST_PAUSE_MS = 200;
const LONGEST_PAUSE_MS = 3000;

type Outcome = 'stored' | 'exists' | 'unsupported';

/** Of several callers exactly one gets true, also on a server that ignores `If-None-Match` or refuses it. */
export async function putIfAbsent(bucket: Bucket, key: string, body: Uint8Array): Promise<boolean> {
  bucket.honoursConditions ??= await tryConditions(bucket, key);
  if (!bucket.honoursConditions) return putWhenAlone(bucket, key, body);
  return (await putConditionally(bucket, key, body)) === 'stored';
}

/** Tried on a key of no worth, since a server that ignores the condition overwrites. */
async function tryConditions(bucket: Bucket, key: string): Promise<boolean> {
  const trial = `${key}.trial-${randomUUID()}${UNFINISHED}`;
  try {
    // A job that takes a lock clears away what lies beside it, so a single overwrite proves nothing.
    for (let tries = 0; tries < 3; tries++) {
      const outcome = await putConditionally(bucket, trial, Buffer.from(trial));
      if (outcome !== 'stored') return outcome === 'exists';
    }
    return false;
  } finally {
    await bucket.delete(trial);
  }
}

async function putConditionally(bucket: Bucket, Key: string, Body: Uint8Array): Promise<Outcome> {
  const Metadata = newWriterMetadata();
  const input = { ...bucket.newObject(Key), Body, ContentMD5: md5Of(Body), IfNoneMatch: '*', Metadata };
  const outcome = await bucket.call<Outcome>(
    Key,
    (s3, options) => s3.putObject(input, options).then(() => 'stored', unsupportedOrThrow),
    {
      412: { result: 'exists' },
      501: { result: 'unsupported' },
    },
  );
  return outcome === 'exists' && (await bucket.bears(Key, Metadata)) ? 'stored' : outcome;
}

/** Not every server sends this refusal with the status 501. */
function unsupportedOrThrow(error: unknown): Outcome {
  if (error instanceof Error && error.name === 'NotImplemented') return 'unsupported';
  throw error;
}

/**
 * Each caller stores a claim beside the key, and then lists the claims. Of two that do so together, at least one sees
 * the other, and tries again later. A claim that stays for two stall time-outs is that of a job that was killed.
 */
async function putWhenAlone(bucket: Bucket, key: string, body: Uint8Array): Promise<boolean> {
  const { stallMs } = bucket.link;
  const prefix = key + CLAIM;
  const firstSeenMs = new Map<string, number>();
  for (let pauseMs = FIRST_PAUSE_MS; ; pauseMs = Math.min(2 * pauseMs, LONGEST_PAUSE_MS)) {
    const own = `${randomUUID()}${UNFINISHED}`;
    const claimedMs = Date.now();
    let rivals: string[];
    try {
      await bucket.put(prefix + own, Buffer.from(own));
      rivals = (await claimsAt(bucket, prefix, own)).filter((claim) => claim !== own);
      // After the listing, since the winner writes the key before it withdraws its claim.
      if (await bucket.head(key)) return false;
      if (rivals.length === 0 && (await putInTime(bucket, key, body, claimedMs + stallMs))) return true;
    } finally {
      await bucket.delete(prefix + own);
    }
    for (const rival of rivals) {
      const seenMs = firstSeenMs.get(rival) ?? performance.now();
      firstSeenMs.set(rival, seenMs);
      if (performance.now() - seenMs > 2 * stallMs) await bucket.delete(prefix + rival);
    }
    await pause(Math.random() * pauseMs, bucket.link.signal);
  }
}

/** A listing that lacks our own claim may lack the others too, so it is asked for again. */
async function claimsAt(bucket: Bucket, Prefix: string, own: string): Promise<string[]> {
  const input = { Bucket: bucket.name, Prefix };
  const deadlineMs = performance.now() + bucket.link.stallMs / 2;
  do {
    const { Contents = [] } = await bucket.call(Prefix, (s3, options) => s3.listObjectsV2(input, options));
    const claims = Contents.map(({ Key = '' }) => Key.slice(Key.lastIndexOf(CLAIM) + CLAIM.length));
    if (claims.includes(own) || !(await bucket.head(Prefix + own))) return claims;
    await pause(FIRST_PAUSE_MS, bucket.link.signal);
  } while (performance.now() < deadlineMs);
  throw new BackupError('STORAGE', `${bucket.urlOf('')} cannot keep two jobs from overwriting each other's files`, {
    hint: 'Use a server that honours If-None-Match on writes, or that lists an object as soon as it is stored.',
  });
}

/** False if it is too late, as after a freeze or an outage: by then others may have taken the claim for dead. */
async function putInTime(bucket: Bucket, Key: string, Body: Uint8Array, deadlineMs: number): Promise<boolean> {
  const Metadata = newWriterMetadata();
  const input = { ...bucket.newObject(Key), Body, ContentMD5: md5Of(Body), Metadata };
  const isStored = await bucket.call(Key, async (s3, options) => {
    if (Date.now() > deadlineMs) return false;
    await s3.putObject(input, options);
    return true;
  });
  return isStored || bucket.bears(Key, Metadata);
}
