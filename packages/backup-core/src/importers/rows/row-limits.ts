import { BackupError } from '../../util/errors.js';
import { LIMITS } from '../../util/limits.js';

/** Input past a limit. It ends the reading of its file, also where bad rows are set aside. */
export class LimitError extends BackupError {
  constructor(message: string, hint: string | undefined) {
    super('DAMAGED', message, { hint });
  }

  atLine(line: number): LimitError {
    return new LimitError(`line ${line}: ${this.message}`, this.hint);
  }
}

const HINT = 'Check that the file is of this format and has its line ends, or split it into narrower files.';

/** The cells of a row, or the columns of a schema. */
export function checkColumnCount(count: number): void {
  if (count > LIMITS.columns) throw new LimitError(`a row has more than ${LIMITS.columns} cells`, HINT);
}

const KEYS_HINT = 'If the names of its fields are data, such as ids or dates, make them the values of one field.';

/** Records may each bring new names. */
export function checkEntityWidth(name: string, columns: number): void {
  if (columns > LIMITS.columns) throw new LimitError(`${name} has more than ${LIMITS.columns} columns`, KEYS_HINT);
}

const SERIES_HINT =
  'Spread the series over several devices: a dot in a name, as in line1.speed, begins a device, and so does a second column in --series-column. Or import a part of the series at a time.';

/** What the files have of one entity. */
export interface Density {
  readonly columns: number;
  readonly rows: number;
  readonly cells: number;
  /** Whether its rows name their series. */
  readonly isLongForm: boolean;
}

/** A row costs a little for each column of its entity, however few of them it names. */
export function checkDensity(name: string, { columns, rows, cells, isLongForm }: Density): void {
  const limit = isLongForm ? LIMITS.seriesPerCell : LIMITS.columnsPerCell;
  if (rows * columns <= limit * Math.max(cells, limit)) return;
  if (isLongForm)
    throw new LimitError(
      `${name} has ${columns} series, and fewer than one in ${limit} of them have a value at each time`,
      SERIES_HINT,
    );
  throw new LimitError(
    `${name} has ${columns} columns, and its rows name fewer than one in ${limit} of them`,
    KEYS_HINT,
  );
}

/** The values of a record, with those inside its lists and objects. */
export function checkValueCount(count: number): void {
  if (count > LIMITS.recordValues) throw new LimitError(`a record has more than ${LIMITS.recordValues} values`, HINT);
}
