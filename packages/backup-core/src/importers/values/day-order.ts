export const DAY_ORDERS = ['dmy', 'mdy', 'ymd'] as const;

export type DayOrder = (typeof DAY_ORDERS)[number];

const DATE = /^\s*(\d\d?)([-/.])(\d\d?)[-/.](\d{4}|\d\d)(?!\d)/;

/** The order that a date such as 25/03/2024 proves. Of 25/03/24 the year could be either end, unless that is known. */
export function dayOrderShownBy(text: string, isYearLast: boolean = false): DayOrder | undefined {
  const match = DATE.exec(text);
  if (!match) return undefined;
  const [first, second, third] = [match[1], match[3], match[4]].map(Number);
  const isDay = (part: number): boolean => part >= 1 && part <= 31;
  const fits: Record<DayOrder, boolean> = {
    dmy: isDay(first) && second <= 12,
    // With dots, the month stands first only if the day cannot.
    mdy: first >= 1 && first <= 12 && (match[2] !== '.' || second > 12),
    ymd: !isYearLast && match[1].length === 2 && second <= 12 && isDay(third),
  };
  const orders = DAY_ORDERS.filter((order) => fits[order]);
  return orders.length === 1 ? orders[0] : undefined;
}

/** What the dates of a file, one after another, show about their order. */
export class ShownOrders {
  private readonly orders: Set<DayOrder | undefined> = new Set();
  private readonly ifYearLast: Set<DayOrder | undefined> = new Set();
  /** Which end alone counts on by one, after a date that had several times. It is not the year. */
  private readonly movingEnds: Set<'first' | 'last'> = new Set();
  private previous: { parts: number[]; text: string; hasSeveralTimes: boolean } | undefined;

  /** The one order, if all that show one show the same. */
  get order(): DayOrder | undefined {
    const shown = [...this.orders].filter((order) => order !== undefined);
    if (shown.length > 0) return shown.length === 1 ? shown[0] : undefined;
    if (this.movingEnds.size !== 1) return undefined;
    const withYearLast = [...this.ifYearLast].filter((order) => order !== undefined);
    return this.movingEnds.has('last') ? 'ymd' : withYearLast.length === 1 ? withYearLast[0] : undefined;
  }

  add(text: string): void {
    const match = DATE.exec(text);
    if (!match) return;
    this.orders.add(dayOrderShownBy(text));
    this.ifYearLast.add(dayOrderShownBy(text, true));
    const parts = [match[1], match[3], match[4]].map(Number);
    const { previous } = this;
    const steps = parts.map((part, at) => Math.abs(part - (previous?.parts[at] ?? NaN))).join();
    if (previous?.hasSeveralTimes && match[4].length === 2 && steps === '1,0,0') this.movingEnds.add('first');
    if (previous?.hasSeveralTimes && match[4].length === 2 && steps === '0,0,1') this.movingEnds.add('last');
    this.previous = { parts, text, hasSeveralTimes: steps === '0,0,0' && text !== previous?.text };
  }
}
