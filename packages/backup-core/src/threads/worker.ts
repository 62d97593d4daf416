import { type Operation, runHere } from './operations.js';
import { parcelOf } from './parcel.js';

/** Runs in a worker thread. A call without an operation shows that the thread is ready. */
export default async function work(operation: Operation | undefined): Promise<unknown> {
  return operation && parcelOf(await runHere(operation));
}
