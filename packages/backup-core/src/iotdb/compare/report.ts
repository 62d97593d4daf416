import type { Difference } from '../../model/difference.js';
import { someOf } from '../../util/errors.js';
import type { Precision } from '../../model/precision.js';
import { describeDifference } from './wording.js';

export type OnDifference = (message: string, difference: Difference) => void;

/** Passes on each difference as it is found, and keeps only the sums. */
export class DifferenceReport {
  differences: number = 0;
  first: string | undefined;
  /** Points that only the server has, and that are no difference. */
  morePoints: number = 0;
  expiredPoints: number = 0;
  /** Of a copy: points written to its source since, and points for which its target kept its own value. */
  uncopiedPoints: number = 0;
  keptPoints: number = 0;
  /** For each remark, how many things it is about, and the first few. */
  private readonly remarks: Map<string, { count: number; names: string[] }> = new Map();

  constructor(
    private readonly precision: Precision,
    private readonly onDifference: OnDifference,
  ) {}

  /** Does nothing if it has no points and no declarations. */
  add(found: Difference): void {
    const { missing, changed, extra, declarations = [] } = found;
    if (!missing && !changed && !extra && declarations.length === 0) return;
    const entries = Object.entries({ ...found, declarations: declarations.length > 0 ? declarations : undefined });
    const difference = Object.fromEntries(entries.filter(([, value]) => value !== undefined)) as unknown as Difference;
    const message = describeDifference(difference, this.precision);
    this.differences++;
    this.first ??= message;
    this.onDifference(message, difference);
  }

  addToCatalog(name: string, declarations: readonly string[]): void {
    this.add({ kind: 'catalog', name, declarations });
  }

  /** Something that the user should know, and that is no difference. */
  remark(text: string, name: string): void {
    const remark = this.remarks.get(text) ?? { count: 0, names: [] };
    this.remarks.set(text, remark);
    if (remark.count++ < 5) remark.names.push(name);
  }

  notices(): string[] {
    return Array.from(this.remarks, ([text, { count, names }]) => {
      const rest = count - names.length;
      return `${text}: ${someOf(names)}${rest > 0 ? ` and ${rest} more` : ''}`;
    });
  }
}
