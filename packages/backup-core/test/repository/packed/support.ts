import { createHash } from 'node:crypto';
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from '@jest/globals';
import { lastValueFrom, type Observable, toArray } from 'rxjs';
import {
  type Batch,
  fromRepository,
  type FromRepositoryOptions,
  listRepository,
  type Origin,
  type PrunedItem,
  type PruneOptions,
  pruneRepository,
  repositoryStatus,
  type StatusItem,
  type StatusOptions,
  type Store,
  type StoredBackupItem,
  toRepository,
  type ToRepositoryOptions,
} from '../../../src/index.js';
import { plainBatch } from '../../support/arbitraries.js';
import { filesIn } from '../../support/folders.js';
import { finish, fromBatches, ramp, range, rowsOf } from '../../support/memory.js';

export const SERVER = { address: 'memory', version: '2.0.12', identity: 'the id of a cluster' };

export const eventsOf = <T>(job: Observable<T>) => lastValueFrom(job.pipe(toArray()));

export async function backUp(batches: Batch[], options: ToRepositoryOptions, origin: Partial<Origin> = {}) {
  const summary = await finish(
    fromBatches(batches, { pageRows: 20_000, server: SERVER, ...origin }).pipe(toRepository(options)),
  );
  return { ...summary, id: summary.backup! };
}

export async function expectHolds(options: FromRepositoryOptions, batches: Batch[]) {
  const byName = (rows: ReturnType<typeof plainBatch>[]) =>
    new Map(rows.map((each) => [each.entity, JSON.stringify(each)]));
  const [actual, expected] = [byName(await rowsOf(fromRepository(options))), byName(batches.map(plainBatch))];
  expect([...actual.keys()].sort()).toEqual([...expected.keys()].sort());
  expect([...expected.keys()].filter((name) => actual.get(name) !== expected.get(name))).toEqual([]);
}

export async function listed(repo: string | Store) {
  return (await eventsOf(listRepository({ repo }))).filter((item): item is StoredBackupItem => item.type === 'stored');
}

export async function prune(options: PruneOptions) {
  return (await eventsOf(pruneRepository(options))).at(-1) as PrunedItem;
}

/** The status, with the code of the error that follows it if it is not healthy. */
export async function statusOf(options: StatusOptions) {
  let status: StatusItem | undefined;
  const code = await repositoryStatus(options)
    .forEach((item) => void (item.type === 'status' && (status = item)))
    .catch((error) => error.code);
  return { ...status!, code };
}

export const bytesIn = (folder: string) =>
  filesIn(folder).reduce((sum, name) => sum + statSync(join(folder, name)).size, 0);

/** A number from 0 up to 1 that depends on its arguments alone. */
export const drawn = (...seed: unknown[]) => createHash('md5').update(seed.join()).digest().readUInt32BE() / 2 ** 32;

/** A device whose values do not compress. `version` gives it other ones. */
export function noisy(device: number, rows: number, version = 0): Batch {
  const phase = drawn(device, version) * 1000;
  return ramp(`root.farm.t${device}`, range(rows, 1000, 1_800_000_000_000), (time) => Math.sin(time + phase));
}

export const farm = (devices: number, rows: number, version = 0) =>
  range(devices).map((device) => noisy(device, rows, version));
