import { someOf } from '../util/errors.js';

const MOST_NOTICES = 20;

/** Gathers what the user should know, so that a thousand files with one oddity make one line. */
export class Notices {
  private readonly subjects: Map<string, Set<string>> = new Map();

  /** `subject` is a file or a column. */
  add(subject: string, notice: string): void {
    this.subjects.set(notice, (this.subjects.get(notice) ?? new Set<string>()).add(subject));
  }

  lines(): string[] {
    const lines = Array.from(this.subjects, ([notice, subjects]) => `${someOf([...subjects], 8)}: ${notice}`);
    const rest = lines.length - MOST_NOTICES;
    return rest > 0 ? [...lines.slice(0, MOST_NOTICES), `there are ${rest} more notices like these`] : lines;
  }
}
