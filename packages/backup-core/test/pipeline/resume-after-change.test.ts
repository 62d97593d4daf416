import { expect, test } from '@jest/globals';
import { concat, lastValueFrom, of, throwError } from 'rxjs';
import { TypeChanged } from '../../src/iotdb/listed-type.js';
import { resumingAfterChanges } from '../../src/jobs/resume-after-change.js';
import type { JobEvent, SummaryEvent } from '../../src/pipeline/events.js';

test('the summary of an export that began again covers its first start too', async () => {
  const summary: JobEvent = { type: 'summary', devices: 1, tables: 0, points: 1, bytes: 1, seconds: 0, warnings: 0 };
  const first = concat(
    of<JobEvent>({ type: 'warning', code: 'NO_EFFECT', message: 'early' }),
    throwError(() => new TypeChanged('root.a.d.v', 'INT32', 'FLOAT')),
  );
  const job = resumingAfterChanges(({ resume }) => (resume ? of(summary) : first), { resume: false });
  const { seconds, warnings } = (await lastValueFrom(job)) as SummaryEvent;
  expect(warnings).toBe(1);
  expect(seconds).not.toBe(0);
});
