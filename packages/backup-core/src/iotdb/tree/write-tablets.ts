import { LOADABLE_TIMES } from '../../formats/loadable-times.js';
import type { Batch } from '../../model/batch.js';
import { hasValues } from '../../model/column.js';
import { TYPE_CODES } from '../../model/data-type.js';
import { quoteNode, sqlPath } from '../../sql/quoting.js';
import type { Server } from '../server.js';
import { ServerError } from '../status.js';
import { encodeTabletValues, encodeTimes } from '../wire/tablet.js';
import { type Field, thrift } from '../wire/thrift.js';

interface Tablet {
  readonly path: string;
  readonly names: Field;
  readonly values: Buffer;
  readonly times: Buffer;
  readonly types: Field;
  readonly rows: number;
}

function tabletOf({ entity, times, columns }: Batch): Tablet {
  const filled = columns.flatMap((column, index) => (hasValues(column) ? [index] : []));
  return {
    path: sqlPath(entity.name),
    names: thrift.bytesList(filled.map((index) => quoteNode(entity.columns[index].name))),
    values: encodeTabletValues(
      filled.map((index) => columns[index]),
      times.length,
    ),
    times: encodeTimes(times),
    types: thrift.i32List(filled.map((index) => TYPE_CODES[columns[index].type])),
    rows: times.length,
  };
}

/** Stores batches of devices whose rows ascend by time. A refused request may be stored in part. */
export async function writeTablets(server: Server, batches: readonly Batch[], aligned: boolean): Promise<void> {
  // The request for several tablets refuses far times, which that for a single one takes.
  const { first, last } = LOADABLE_TIMES[server.properties.precision];
  const isFar = ({ times }: Batch): boolean => times[0] < first || times[times.length - 1] > last;
  for (const { path, names, values, times, types, rows } of batches.filter(isFar).map(tabletOf)) {
    const fields = {
      2: thrift.bytes(path),
      3: names,
      4: thrift.bytes(values),
      5: thrift.bytes(times),
      6: types,
      7: thrift.i32(rows),
    };
    await server.run((session) =>
      session.request('insertTablet', { 1: session.id, ...fields, 8: thrift.bool(aligned) }),
    );
  }
  const tablets = batches.filter((batch) => !isFar(batch)).map(tabletOf);
  if (tablets.length === 0) return;
  await server.run((session) =>
    session.request('insertTablets', {
      1: session.id,
      2: thrift.bytesList(tablets.map(({ path }) => path)),
      3: thrift.listList(tablets.map(({ names }) => names)),
      4: thrift.bytesList(tablets.map(({ values }) => values)),
      5: thrift.bytesList(tablets.map(({ times }) => times)),
      6: thrift.listList(tablets.map(({ types }) => types)),
      7: thrift.i32List(tablets.map(({ rows }) => rows)),
      8: thrift.bool(aligned),
    }),
  );
}

/** An older server refuses a far time in any tablet, unless it is set not to. A tablet for no device finds out which. */
export async function takesTime(server: Server, time: bigint): Promise<boolean> {
  const { first, last } = LOADABLE_TIMES[server.properties.precision];
  if (server.supports('takesFarTimes') || (time >= first && time <= last)) return true;
  const entity = { kind: 'device', name: 'root', aligned: false, columns: [] } as const;
  try {
    await writeTablets(server, [{ entity, times: BigInt64Array.of(time), columns: [] }], false);
    return true;
  } catch (error) {
    if (error instanceof ServerError && !error.isPassing) return !error.message.includes('timestamp');
    throw error;
  }
}
