import { getHeapStatistics, setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { type Operation, runHere } from './operations.js';
import { parcelOf } from './parcel.js';
import type { SharedArea } from './shared-area.js';

export interface WorkerTask extends Operation {
  readonly area: SharedArea;
  /** Left to itself, V8 lets 64 MB of spent buffers gather in each thread. To keep less costs time. */
  readonly mostBufferBytes: number;
}

let collectGarbage: (() => void) | undefined;

/** Runs in a worker thread. A call without a task shows that the thread is ready. */
export default async function work(task: WorkerTask | undefined): Promise<unknown> {
  if (!task) return undefined;
  if (getHeapStatistics().external_memory > task.mostBufferBytes) (collectGarbage ??= garbageCollector())();
  return parcelOf(await runHere(task), task.area);
}

/** A thread cannot be started with this flag, but a context that is made later has the function. */
function garbageCollector(): () => void {
  setFlagsFromString('--expose-gc');
  return runInNewContext('gc') as () => void;
}
