import { expect, test } from '@jest/globals';
import { map } from 'rxjs';
import { toFolder } from '../../src/jobs/to-folder.js';
import { wrapReads } from '../../src/pipeline/shortcut.js';
import { expectHolds } from '../support/exports.js';
import { filesIn, newFolder } from '../support/folders.js';
import { finish, fromBatches, ramp } from '../support/memory.js';

test('a worker that wakes after another has done its shard leaves no file behind', async () => {
  const folder = newFolder();
  const batches = [ramp('root.a.d', [1])];
  const slices = fromBatches(batches, { selection: { shard: '1/1' } });
  const attempt = (id: string) => toFolder({ folder }, { run: 5, id, confirm: () => undefined });
  let whole: string[] = [];
  const overtaken = slices.pipe(
    map((slice) =>
      wrapReads(
        slice,
        (read) =>
          async function* (request) {
            await finish(slices.pipe(attempt('bbbbbbbbbbbb')));
            whole = filesIn(folder);
            yield* read(request);
          },
      ),
    ),
  );
  await expect(finish(overtaken.pipe(attempt('aaaaaaaaaaaa')))).rejects.toThrow();
  expect(whole.join()).toMatch(/bbbbbbbbbbbb/);
  expect(filesIn(folder)).toEqual(whole);
  await expectHolds(folder, batches);
});
