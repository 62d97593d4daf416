import { beforeAll, expect, test } from '@jest/globals';
import { importData, type ImportOptions } from '@tool/backup-core';
import { thrift } from '../../packages/backup-core/src/iotdb/wire/thrift.js';
import { outcomeOf } from '../checks/support.js';
import { type Meddle, meddlingProxy } from '../resilience/meddling-proxy.js';
import { contentsOf, erase, open, write } from '../support/iotdb.js';
import { source, target, tempFolder } from '../support/servers.js';
import { backUp, rowsOf, T0 } from './support.js';

const [from, to] = [await open(source), await open(target)];
const ROWS = 12_000;
const DONE = thrift.struct({ 1: thrift.struct({ 1: thrift.i32(200) }) });
const isDeletion = (call: Buffer) => call.includes('delete from');
const everyOther = (first: bigint) => rowsOf(2 * ROWS, () => [1], first).filter((_, row) => row % 2 === 0);
let folder: string;

/** Replaces a target that has a point between any two of the source's, through a proxy. */
async function replaceThrough(meddle: Meddle, options: ImportOptions = {}) {
  await write(to, 'root.mend.d', { v: 'INT32' }, everyOther(T0 + 1n));
  return replace({ ...(await meddlingProxy(target, meddle)), ...options });
}

function replace(options: ImportOptions) {
  return outcomeOf(importData({ ...target, folder, ifExists: 'replace', where: `time < ${2n * T0}`, ...options }));
}

async function expectAsSource() {
  expect(await contentsOf(to, 'root.mend')).toEqual(await contentsOf(from, 'root.mend'));
}

beforeAll(async () => {
  await Promise.all([erase(from), erase(to)]);
  await write(from, 'root.mend.d', { v: 'INT32' }, everyOther(T0));
  folder = await backUp({ include: 'root.mend.**' });
});

test('a run that ends between a deletion and the writing back is finished by --resume', async () => {
  const status = tempFolder();
  let hasDeleted = false;
  const failAfterDeletion: Meddle = (_, call) => {
    if (hasDeleted) return 'cut';
    hasDeleted = isDeletion(call);
    return undefined;
  };
  expect((await replaceThrough(failAfterDeletion, { status, retryFor: 0 })).code).toBe('CONNECTION');
  expect(await contentsOf(to, 'root.mend')).not.toEqual(await contentsOf(from, 'root.mend'));
  expect((await replace({ status, resume: true, maxRate: 100_000 })).summary).toMatchObject({ points: ROWS });
  await expectAsSource();
});

test.each(['deletion', 'survivors'])('a server that loses the %s before its flush is mended', async (lost) => {
  let step: 'before' | 'deleted' | 'lost' | 'over' = 'before';
  const lose: Meddle = (name, call) => {
    if (step === 'before' && isDeletion(call)) {
      step = lost === 'deletion' ? 'lost' : 'deleted';
      return step === 'lost' ? DONE : undefined;
    }
    if (step === 'deleted' && name === 'insertTablets') {
      step = 'lost';
      return thrift.struct({ 1: thrift.i32(200) });
    }
    if (step !== 'lost' || !call.includes('flush')) return undefined;
    step = 'over';
    return 'cut';
  };
  const { message, summary } = await replaceThrough(lose);
  expect([message, summary?.removedPoints, step]).toEqual([undefined, ROWS, 'over']);
  await expectAsSource();
});

test('--verify finds the points that a server has failed to delete', async () => {
  const { code, warnings } = await replaceThrough((_, call) => (isDeletion(call) ? DONE : undefined), { verify: true });
  expect([code, warnings.map(({ difference }) => difference?.extra?.points)]).toEqual(['DIFFERENT', [ROWS]]);
});
