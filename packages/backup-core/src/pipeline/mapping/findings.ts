import { Obstacles } from '../../util/obstacles.js';
import { Remarks } from '../../util/remarks.js';
import { type Warn, warnOfEach } from '../../util/warnings.js';

const MOST_CAUSES = 20;

/** What the planning of a mapping finds: all that cannot be mapped, and what comes out in another form. */
export class Findings {
  private readonly obstacles: Obstacles = new Obstacles(MOST_CAUSES);
  private readonly changes: Remarks = new Remarks();

  /** `cause` and `remedy` are the same for every `name` of one kind of obstacle. */
  obstacle(name: string, cause: string, remedy: string): void {
    this.obstacles.add(`${cause} (${remedy})`, 'Nothing was written.', name);
  }

  change(name: string, remark: string): void {
    this.changes.add(name, remark);
  }

  report(warn: Warn): void {
    this.obstacles.refuseAny('--rename cannot map everything exactly: ');
    warnOfEach(warn, 'TARGET_DIFFERS', this.changes.lines());
  }
}
