import type { Difference } from '../../model/difference.js';
import type { Precision } from '../../model/precision.js';
import { Remarks } from '../../util/remarks.js';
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
  private readonly remarks: Remarks = new Remarks();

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
    this.remarks.add(name, text);
  }

  notices(): string[] {
    return this.remarks.lines();
  }
}
