import { readAll, type Store } from '../stores/store.js';
import { damaged, unlessCode } from '../util/errors.js';
import { LIMITS } from '../util/limits.js';

const NEWLINE = 10;

/** The lines of a file, some at a time, without their ends. */
export async function* linesOf(
  chunks: AsyncIterable<Buffer> | Iterable<Buffer>,
  place: string,
): AsyncGenerator<Buffer[]> {
  let unfinished: Buffer[] = [];
  let length = 0;
  for await (const chunk of chunks) {
    const lines: Buffer[] = [];
    let start = 0;
    for (let end; (end = chunk.indexOf(NEWLINE, start)) !== -1; start = end + 1) {
      lines.push(
        length === 0 ? chunk.subarray(start, end) : Buffer.concat([...unfinished, chunk.subarray(start, end)]),
      );
      [unfinished, length] = [[], 0];
    }
    unfinished.push(chunk.subarray(start));
    length += chunk.length - start;
    if (length > LIMITS.lineBytes) throw damaged(`${place} has a line of more than ${LIMITS.lineBytes} bytes`);
    yield lines;
  }
  if (length > 0) throw damaged(`${place} is cut short`);
}

/** The objects of a JSON Lines file. */
export async function* objectsOf(
  chunks: AsyncIterable<Buffer> | Iterable<Buffer>,
  place: string,
): AsyncGenerator<object> {
  for await (const lines of linesOf(chunks, place)) for (const line of lines) yield parseObject(line, place);
}

export function parseObject(line: Buffer, place: string): object {
  try {
    const value: unknown = JSON.parse(line.toString());
    if (typeof value === 'object' && value !== null) return value;
  } catch {
    // Reported below.
  }
  throw damaged(`${place} has a line that is not a JSON object`);
}

/** A small JSON file that a job can do without. Undefined if it is missing, damaged or longer than `mostBytes`. */
export async function readOptionalJson<T extends object>(
  store: Store,
  name: string,
  mostBytes?: number,
): Promise<T | undefined> {
  const range = mostBytes === undefined ? undefined : { start: 0, end: mostBytes };
  return readAll(store, name, range)
    .then((bytes) => parseObject(bytes, name) as T)
    .catch(unlessCode('DAMAGED'));
}
