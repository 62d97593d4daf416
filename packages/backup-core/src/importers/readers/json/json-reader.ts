import { damaged } from '../../../util/errors.js';
import { parseTableName } from '../../rows/layout.js';
import type { InputFile, ReadSettings, RowReader } from '../../rows/rows.js';
import { headOf, utf8Of } from '../../rows/text-input.js';
import { runsOfText } from '../../rows/text-runs.js';
import { JsonLayouts } from './json-layouts.js';
import { JsonRecords } from './json-records.js';
import { OurRows } from './our-rows.js';

/** How the rows of our own JSON format begin. */
const OUR_ROW = /^\{"(?:device":"root\.|(table|table_name)":("(?:[^"\\]|\\.)*"),")/;

/** Their second field. Others' files may begin alike, but seldom go on so. */
const OUR_TIME = /^\{"\w+":"(?:[^"\\]|\\.)*","(?:[^"\\]|\\.)*":"\d{4}-\d\d-\d\dT[\d:]{8}\.(?:\d{3})+Z"/;
const OUR_ROW_LENGTH = 4096;

/** Opens JSON Lines or a JSON array of objects, plain or in MongoDB's Extended JSON. */
export async function openJson(file: InputFile, settings: ReadSettings): Promise<RowReader> {
  const head = (await headOf(file, settings.charset, OUR_ROW_LENGTH)).slice(0, OUR_ROW_LENGTH);
  const isBackupFile = OUR_TIME.test(head);
  const ours = OUR_ROW.exec(head) as (string | undefined)[] | null;
  const [, tableKey, written] = ours ?? [];
  const table = written === undefined ? undefined : parseTableName(written.slice(1, -1).replaceAll('\\"', '"'));
  const isTable = table && settings.device === undefined;
  const isOurs = !!ours && (tableKey === undefined || !!isTable);
  const own = isTable ? { ...settings, table: settings.table ?? table } : settings;
  return {
    async *runs() {
      const ourRows = isOurs ? new OurRows(tableKey, isBackupFile) : undefined;
      const records = new JsonRecords(new JsonLayouts(file.name, own, (key) => ourRows?.nameOf(key) ?? key), ourRows);
      yield* runsOfText(utf8Of(file, settings.charset), records);
      if (records.isInArray)
        throw damaged('the array is never closed', 'The file may have been cut short; fetch it again.');
    },
  };
}
