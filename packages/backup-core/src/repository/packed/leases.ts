import { hostname } from 'node:os';
import type { Store } from '../../stores/store.js';
import { collect } from '../../util/async.js';
import { hasCode } from '../../util/errors.js';
import { fingerprint } from '../../util/fingerprint.js';
import { faultFinder, objectSchema } from '../../util/json-schema.js';
import { ownTokens } from '../lock/lock-holder.js';
import { ownProcess, type ProcessName, stateOf } from '../lock/processes.js';
import { packJson, readJsonIfThere } from './json-files.js';
import { beatFile, leaseFile, type LeaseName, LEASES, parseBeat, parseLeaseName, startOfRun } from './names.js';
import { COUNT_SCHEMA, type Uses, USES_SCHEMA } from './uses.js';

/** Each beat is a new file, so they are rare, except in a prune, for which other prunes wait. */
const BEAT_EVERY_MS = { backup: 600_000, read: 600_000, prune: 15_000 };
const LAPSE_MS = 3_600_000;

interface LeaseBody {
  /** With a fingerprint in place of the host's name. */
  readonly holder: ProcessName;
  /** What a backup or a reader needs to stay. Of a prune: the packs that it may change, and what it leaves of each. */
  readonly uses: Uses;
  /** The id of the backup that a reader has. No rule removes it meanwhile. */
  readonly backup?: string | undefined;
}

/** Another run's lease. */
export interface SeenLease extends LeaseName {
  readonly lastBeatMs: number;
  /** Its own and those of its beats. */
  readonly files: readonly string[];
  /** Undefined if the file is damaged. */
  readonly uses: Uses | undefined;
  readonly backup: string | undefined;
  /** Its process is known to be gone. */
  readonly hasEnded: boolean;
}

const faultOfLease = faultFinder(objectSchema({ holder: objectSchema({ pid: COUNT_SCHEMA }), uses: USES_SCHEMA }));

/** Says that a run is at work, and what it needs. Many are held at once, and taking one needs no conditional write. */
export class Lease {
  private readonly timer: NodeJS.Timeout;
  private beating: Promise<void> = Promise.resolve();
  private beat: string | undefined;

  private constructor(
    private readonly root: Store,
    readonly name: LeaseName,
  ) {
    ownTokens.set(name.run, 'held');
    // A beat that fails is made up for by the next.
    const beat = (): void => void (this.beating = this.beating.then(() => this.renew()).catch(() => undefined));
    this.timer = setInterval(beat, BEAT_EVERY_MS[name.kind]).unref();
  }

  static async take(root: Store, name: LeaseName, uses: Uses, backup?: string): Promise<Lease> {
    const lease = new Lease(root, name);
    const body: LeaseBody = { holder: { ...ownProcess(), host: fingerprint(hostname()) }, uses, backup };
    try {
      await root.put(leaseFile(name), packJson(body)).catch((error: unknown) => {
        if (name.kind !== 'prune' || !hasCode(error, 'STORAGE')) throw error;
        // A full disk still takes an empty file. Backups then keep off every pack until the prune ends.
        return root.put(leaseFile(name), Buffer.alloc(0));
      });
    } catch (error) {
      await lease.release();
      throw error;
    }
    return lease;
  }

  /** False once a prune has taken this run for dead. */
  async isHeld(): Promise<boolean> {
    return (await this.root.size(leaseFile(this.name))) !== undefined;
  }

  /** Never fails: what stays behind lapses. */
  async release(): Promise<void> {
    clearInterval(this.timer);
    await this.beating;
    try {
      await this.root.delete(leaseFile(this.name));
      if (this.beat) await this.root.delete(this.beat);
      ownTokens.delete(this.name.run);
    } catch {
      ownTokens.set(this.name.run, 'abandoned');
    }
  }

  private async renew(): Promise<void> {
    const [old, nowMs] = [this.beat, Date.now()];
    await this.root.put(beatFile(this.name.run, nowMs), Buffer.alloc(0));
    this.beat = beatFile(this.name.run, nowMs);

    if (old) await this.root.delete(old);
  }
}

export async function listLeases(root: Store): Promise<SeenLease[]> {
  const names = await collect(root.at(LEASES).list());
  const beats = names.flatMap((name) => parseBeat(name) ?? []);
  const leases: SeenLease[] = [];
  for (const name of names.flatMap((each) => parseLeaseName(each) ?? [])) {
    const body = await readJsonIfThere<Partial<LeaseBody>>(root, leaseFile(name), faultOfLease).catch(
      (error: unknown): Partial<LeaseBody> => {
        if (hasCode(error, 'DAMAGED')) return {};
        throw error;
      },
    );
    if (!body) continue;
    const times = beats.filter(({ run }) => run === name.run).map(({ beatMs }) => beatMs);
    leases.push({
      ...name,
      lastBeatMs: Math.max(startOfRun(name.run), ...times),
      files: [leaseFile(name), ...times.map((beatMs) => beatFile(name.run, beatMs))],
      uses: body.uses,
      backup: body.backup,
      hasEnded: hasEnded(name.run, body.holder),
    });
  }
  return leases;
}

function hasEnded(run: string, holder: ProcessName | undefined): boolean {
  if (ownTokens.has(run)) return ownTokens.get(run) === 'abandoned';
  return holder?.host === fingerprint(hostname()) && stateOf({ ...holder, host: hostname() }) === 'ended';
}

/** A clock that is far off can make this true of a live run, which then fails, and harms nothing. */
export function isTakenForDead({ hasEnded, lastBeatMs }: SeenLease): boolean {
  return hasEnded || Date.now() - lastBeatMs > LAPSE_MS;
}
