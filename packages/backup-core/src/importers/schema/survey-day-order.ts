import { DOT, MINUS, SLASH } from '../../formats/text/ascii.js';
import { shareEventLoop } from '../../util/event-loop.js';
import { type CellRun, isWritten } from '../rows/cell-run.js';
import type { RowReader, TypeLookup } from '../rows/rows.js';
import { type DayOrder, ShownOrders } from '../values/day-order.js';

/** Of a date, its hour and its tens of minutes. */
const LONGEST_DAY = 14;

/** The order of day and month, if every date that shows one shows the same. */
export async function dayOrderIn(reader: RowReader, typeOf: TypeLookup): Promise<DayOrder | undefined> {
  const orders = new ShownOrders();
  for await (const run of reader.runs(typeOf)) {
    await shareEventLoop();
    addDayOrders(run, orders);
  }
  return orders.order;
}

function addDayOrders({ cells, kinds, words, text: { bytes } }: CellRun, orders: ShownOrders): void {
  const isMark = (at: number): boolean => bytes[at] === SLASH || bytes[at] === MINUS || bytes[at] === DOT;
  let last = 0;
  for (let cell = 0; cell < cells; cell++) {
    const start = words[2 * cell];
    const length = Math.min(words[2 * cell + 1] - start, LONGEST_DAY);
    if (!isWritten(kinds[cell]) || length < 6 || !(isMark(start + 1) || isMark(start + 2) || isMark(start + 3)))
      continue;
    if (!(isMark(start + 4) || isMark(start + 5) || isMark(start + 6) || (isMark(start + 1) && isMark(start + 3))))
      continue;
    let same = 0;
    while (last > 0 && same < length && bytes[start + same] === bytes[last + same]) same++;
    if (same < length) orders.add(bytes.toString('latin1', start, start + length));
    last = start;
  }
}
