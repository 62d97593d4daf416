import { someOf } from './errors.js';

const MOST_LINES = 20;
/** Bounds the memory for a remark on every series of a huge job. */
const MOST_NAMES_COUNTED = 100_000;

export interface RemarkStyle {
  /** Whether a line begins with the names, and not with the remark. */
  readonly namesFirst?: boolean;
  readonly namesShown?: number;
}

/** Gathers what the user should know, so that one remark on a thousand names makes one line. */
export class Remarks {
  private readonly names: Map<string, Set<string>> = new Map();

  constructor(private readonly style: RemarkStyle = {}) {}

  add(name: string, remark: string): void {
    const names = this.names.get(remark) ?? new Set<string>();
    this.names.set(remark, names);
    if (names.size < MOST_NAMES_COUNTED) names.add(name);
  }

  lines(): string[] {
    const { namesFirst, namesShown } = this.style;
    const lines = Array.from(this.names, ([remark, names]) => {
      const list = someOf([...names], namesShown) + (names.size === MOST_NAMES_COUNTED ? ' at least' : '');
      return namesFirst ? `${list}: ${remark}` : `${remark}: ${list}`;
    });
    const rest = lines.length - MOST_LINES;
    return rest > 0 ? [...lines.slice(0, MOST_LINES), `there are ${rest} more notices like these`] : lines;
  }
}
