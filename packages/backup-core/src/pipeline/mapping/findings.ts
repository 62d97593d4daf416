import { refused } from '../../util/errors.js';
import { Remarks } from '../../util/remarks.js';
import { type Warn, warnOfEach } from '../../util/warnings.js';

/** For each kind of obstacle. */
const NAMES_SHOWN = 20;

/** What the planning of a mapping finds: all that cannot be mapped, and what comes out in another form. */
export class Findings {
  private readonly obstacles: Remarks = new Remarks({ namesShown: NAMES_SHOWN });
  private readonly changes: Remarks = new Remarks();

  /** `cause` and `remedy` are the same for every `name` of one kind of obstacle. */
  obstacle(name: string, cause: string, remedy: string): void {
    this.obstacles.add(name, `${cause} (${remedy})`);
  }

  change(name: string, remark: string): void {
    this.changes.add(name, remark);
  }

  report(warn: Warn): void {
    const lines = this.obstacles.lines().map((line, index) => `(${index + 1}) ${line}`);
    if (lines.length > 0)
      throw refused(`--rename cannot map everything exactly: ${lines.join('; ')}`, 'Nothing was written.');
    warnOfEach(warn, 'TARGET_DIFFERS', this.changes.lines());
  }
}
