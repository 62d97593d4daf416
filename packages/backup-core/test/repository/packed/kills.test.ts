import { expect, test } from '@jest/globals';
import { type Batch, pruneRepository, verifyRepository } from '../../../src/index.js';
import { newKey } from '../../support/exports.js';
import { newFolder } from '../../support/folders.js';
import { range } from '../../support/memory.js';
import { namesIn } from '../../../src/stores/conformance.js';
import { SharedFiles } from './shared-store.js';
import { backUp, drawn, eventsOf, expectHolds, listed, noisy, prune } from './support.js';

const KILLS = Number(process.env.REPOSITORY_KILLS ?? 25);
const SEED = process.env.RESILIENCE_SEED ?? '';

test.each([
  ['plain', undefined, 300],
  // Blocks so large that encrypted packs are trimmed too.
  ['encrypted', newKey(), 5000],
])(
  'backups, prunes and restores of a %s repository run side by side and are killed at any step, and no kept backup is harmed',
  async (name, key, rows) => {
    let draws = 0;
    const random = () => drawn(SEED, name, draws++);
    const pick = <T>(items: T[]) => items[Math.floor(random() * items.length)];
    const shared = new SharedFiles(random);
    const [writing, reading] = [{ encryptTo: key?.encryptTo, cacheDir: newFolder() }, { identity: key?.identity }];
    const variants = range(6).map((device) => range(3).map((version) => noisy(device, rows, version)));
    let server = variants.map(([first]) => first);
    /** By file, so that it is known what a backup holds that was killed just after its record. */
    const takenAs = new Map<string, Batch[]>();
    const acknowledged = new Set<string>();
    const doomed = new Set<string>();
    const checked = new Set<string>();
    const contentsOf = new Map<string, Batch[]>();

    const backup = async (lastStep?: number) => {
      server = server.map((batch, device) => (random() < 0.35 ? pick(variants[device]) : batch));
      const batches = server;
      const client = shared.client(lastStep);
      const repo = {
        ...client,
        put: (file: string, bytes: Uint8Array) => (takenAs.set(file, batches), client.put(file, bytes)),
      };
      acknowledged.add((await backUp(batches, { repo, ...writing })).id);
    };
    const pruning = async (lastStep: number, ids: string[]) => {
      const rule = ids.length > 1 && random() < 0.3 ? { backup: pick(ids) } : { keepLast: pick([1, 1, 2]) };
      await pruneRepository({ repo: shared.client(lastStep), ...rule }).forEach((event) => {
        if (event.type === 'decision' && event.reasons.length === 0) doomed.add(event.id);
      });
    };
    const restore = (lastStep: number, ids: string[]) => {
      const id = pick(ids);
      return expectHolds({ repo: shared.client(lastStep), backup: id, ...reading }, contentsOf.get(id)!);
    };
    const verify = (lastStep: number) => eventsOf(verifyRepository({ repo: shared.client(lastStep) }));

    const calm = shared.client();
    await backup();
    while (shared.kills < KILLS / 2) {
      const ids = (await listed(calm)).map(({ id }) => id);
      for (const id of ids) contentsOf.set(id, [...takenAs].find(([file]) => file.includes(id))![1]);
      expect([...acknowledged].filter((id) => !doomed.has(id) && !ids.includes(id))).toEqual([]);
      if (ids.length === 0) {
        await backup();
        continue;
      }
      expect((await eventsOf(verifyRepository({ repo: calm }))).filter(({ type }) => type === 'warning')).toEqual([]);
      for (const id of ids.filter((each) => !checked.has(each) || random() < 0.3)) {
        await expectHolds({ repo: calm, backup: id, ...reading }, contentsOf.get(id)!);
        checked.add(id);
      }

      const jobs = range(2 + Math.floor(random() * 3)).map(() => {
        const job = pick([backup, backup, backup, pruning, pruning, pruning, restore, restore, verify]);
        return job(random() < 0.6 ? 1 + Math.floor(random() * 90) : Infinity, ids);
      });
      const failures = (await Promise.allSettled(jobs)).flatMap((result) =>
        result.status === 'rejected' ? [result.reason] : [],
      );
      expect(failures.filter(({ message }) => !/killed|has just been pruned|has no backup/.test(message))).toEqual([]);
    }

    await backup();
    await prune({ repo: calm, keepLast: 1 });
    await expectHolds({ repo: calm, ...reading }, server);
    // Two prunes may both note one killed run.
    expect(shared.rewritten.filter((file) => !file.includes('_KILLED_'))).toEqual([]);
    const left = (await namesIn(shared.store)).filter((file) => !/(^|\/)failed\//.test(file));
    expect(left.filter((file) => /running|damage/.test(file))).toEqual([]);
    const sizes = await Promise.all(left.map((file) => shared.store.size(file)));
    expect(sizes.reduce((sum: number, size) => sum + size!, 0)).toBeLessThan(
      (key ? 4 : 2) * (await listed(calm))[0].bytes,
    );
  },
  120_000 + KILLS * 2000,
);
