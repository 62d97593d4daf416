import { refused, someOf } from './errors.js';

const NAMES_SHOWN = 20;

/** What keeps a job from beginning. One run names several, so that they can be settled together. */
export class Obstacles {
  /** Each with the names that it holds for, if they are not in its text. */
  private readonly causes: Map<string, Set<string>> = new Map();
  private readonly hints: Set<string> = new Set();
  private others: number = 0;

  constructor(private readonly mostCauses: number = 8) {}

  get isEmpty(): boolean {
    return this.causes.size === 0;
  }

  /** Given a `name`, one cause stands once for all the names that it is added with. */
  add(cause: string, hint: string, name?: string): void {
    const names = this.causes.get(cause) ?? new Set<string>();
    if (!this.causes.has(cause) && this.causes.size === this.mostCauses) {
      this.others++;
      return;
    }
    this.causes.set(cause, name === undefined ? names : names.add(name));
    this.hints.add(hint);
  }

  refuseAny(heading: string = ''): void {
    if (this.isEmpty) return;
    const causes = Array.from(this.causes, ([cause, names]) =>
      names.size === 0 ? cause : `${cause}: ${someOf([...names], NAMES_SHOWN)}`,
    );
    const more = this.others > 0 ? [`and ${this.others} more`] : [];
    throw refused(heading + [...causes, ...more].join('; '), [...this.hints].join(' '));
  }
}
