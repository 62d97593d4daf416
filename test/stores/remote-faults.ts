import { describe, expect, test } from '@jest/globals';
import type { LinkOptions } from '../../packages/backup-core/src/stores/remote/link.js';
import { readAll, type Store } from '../../packages/backup-core/src/stores/store.js';
import type { FaultProxy } from '../support/fault-proxy.js';
import { digestOf, MIB, namesIn, noise, textOf, writeFile } from './conformance.js';

export interface ProxiedStore {
  readonly store: Store;
  /** Before the server that answers questions. */
  readonly control: FaultProxy;
  /** Before the server that takes and gives files' bytes, which may be the same. */
  readonly data: FaultProxy;
}

/** What a store across a network promises when the network fails. The tests mostly wait, so they run together. */
export function describeFaults(title: string, open: (options: LinkOptions) => Promise<ProxiedStore>) {
  describe(`${title} on a bad network`, () => {
    test.concurrent.each(['cut', 'stall'] as const)('a download goes on where a %s left it', async (kind) => {
      const bytes = noise(6 * MIB);
      const { store, data } = await open(kind === 'stall' ? { stallMs: 1500 } : {});
      await store.put('file', bytes);
      data.inject({ kind, afterBytes: 2 * MIB, times: 2 });
      const read = await readAll(store, 'file', { start: 100, end: 6 * MIB - 100 });
      expect(digestOf(read)).toBe(digestOf(bytes.subarray(100, -100)));
      expect(data.strikes).toBe(2);
      expect(data.bytes.down).toBeLessThan(7 * MIB);
    });

    test.concurrent.each(['cut', 'stall'] as const)('an upload survives a %s in any part', async (kind) => {
      const bytes = noise(36 * MIB);
      const { store, data } = await open(kind === 'stall' ? { stallMs: 1500 } : {});
      for (const megabytes of [3, 21, 9]) data.inject({ kind, direction: 'up', afterBytes: megabytes * MIB });
      await writeFile(store, 'file', bytes);
      expect(data.strikes).toBe(3);
      expect(digestOf(await readAll(store, 'file'))).toBe(digestOf(bytes));
    });

    test.concurrent('whichever answer is lost, each write happens once', async () => {
      const { store, control } = await open({});
      const before = control.bytes.down;
      const exercise = async (name: string) => {
        expect(await store.putIfAbsent(`${name}-from`, Buffer.from('first'))).toBe(true);
        expect(await store.putIfAbsent(`${name}-from`, Buffer.from('second'))).toBe(false);
        await store.move(`${name}-from`, name);
      };
      const expectOnly = async (name: string) => {
        expect([await namesIn(store), await textOf(store, name)]).toEqual([[name], 'first']);
        await store.delete(name);
      };
      await exercise('unharmed');
      const answerBytes = control.bytes.down - before;
      await expectOnly('unharmed');
      for (let afterBytes = 0; afterBytes < answerBytes; afterBytes += 250) {
        control.inject({ kind: 'cut', afterBytes });
        await exercise(`cut${afterBytes}`);
        control.heal();
        await expectOnly(`cut${afterBytes}`);
      }
      expect(control.strikes).toBeGreaterThan(10);
    });

    test.concurrent('a writer waits while the store takes nothing', async () => {
      const { store, data } = await open({ stallMs: 1500 });
      const writer = await store.create('file');
      let written = 0;
      let writtenAtRetry = 0;
      data.inject({ kind: 'stall', direction: 'up', afterBytes: MIB });
      data.inject({ kind: 'cut', direction: 'up', afterBytes: 9 * MIB, onStrike: () => (writtenAtRetry = written) });
      for (const piece = noise(MIB); writtenAtRetry === 0; written += MIB) await writer.write(piece);
      await writer.abort();
      expect(writtenAtRetry).toBeLessThanOrEqual(32 * MIB);
      expect(await namesIn(store)).toEqual([]);
    });

    test.concurrent('a server that refuses for a while is waited for, but not for ever', async () => {
      const { store, control } = await open({ patienceMs: 1500 });
      control.refuse(2);
      expect([await store.size('file'), control.strikes]).toEqual([undefined, 2]);
      control.refuse();
      control.cutAll();
      await expect(store.size('file')).rejects.toMatchObject({
        code: 'CONNECTION',
        message: expect.stringContaining(`${store.location}/file`),
      });
    });

    test.concurrent('an interrupt ends a stalled request, and the job can still tidy up', async () => {
      const interrupt = new AbortController();
      const { store, data } = await open({ signal: interrupt.signal, stallMs: 3_600_000 });
      await store.put('file', noise(MIB));
      data.inject({ kind: 'stall', afterBytes: 100_000, onStrike: () => interrupt.abort('interrupted') });
      await expect(readAll(store, 'file')).rejects.toBe('interrupted');
      await store.delete('file');
      expect(await namesIn(store)).toEqual([]);
    });
  });
}
