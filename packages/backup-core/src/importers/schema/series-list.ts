import { guessTags, type Labels, parseAttributes } from '../../catalog/labels.js';
import { isDataType } from '../../model/data-type.js';
import type { SeriesDetails } from '../../model/entity.js';
import { formatPath, isWithin } from '../../model/path.js';
import { damaged } from '../../util/errors.js';
import { BackslashCsv } from '../readers/csv/backslash-csv.js';
import { allRecords } from '../readers/csv/csv-records.js';
import { parseNodes } from '../rows/path-nodes.js';
import {
  type DeclaredColumn,
  type DeclaredEntity,
  type DeclaredSchema,
  excerpt,
  type InputFile,
  type ReadSettings,
} from '../rows/rows.js';
import { utf8Of } from '../rows/text-input.js';

/** How both the official schema CSV and the Java tool's structure file begin. */
export const SERIES_LIST_HEADER = /^\uFEFF?timeseries,(?:[\w ]+,)*datatype\b/i;

/** Reads a list of series with their types. */
export async function readSeriesList(file: InputFile, { charset }: ReadSettings): Promise<DeclaredSchema> {
  const devices = new Map<string, DeclaredEntity & { columns: DeclaredColumn[] }>();
  const databases = new Set<string>();
  let header: string[] | undefined;
  for await (const records of allRecords(utf8Of(file, charset), new BackslashCsv())) {
    for (const { line, cells, fault } of records) {
      if (!header) {
        header = cells.map((cell) => cell.toLowerCase());
        continue;
      }
      const wrong = (cause: string): Error => damaged(`line ${line}: ${cause}`, 'Mend the line, or give -se false.');
      if (fault) throw wrong(fault);
      if (cells.length < header.length)
        throw wrong(`the row has ${cells.length} cells and the header ${header.length}`);
      const row: Partial<Record<string, string>> = Object.fromEntries(header.map((name, at) => [name, cells[at]]));
      const nodes = parseNodes(row.timeseries ?? '');
      const type = row.datatype?.toUpperCase() ?? '';
      if (!nodes || nodes.length < 3) throw wrong(`${excerpt(row.timeseries ?? '')} is not the path of a series`);
      if (!isDataType(type)) throw wrong(`${excerpt(type)} is not a data type`);

      const [device, name] = [formatPath(nodes.slice(0, -1)), nodes[nodes.length - 1]];
      // Some servers list more columns than the header has; the alignment always comes last.
      const aligned = header.at(-1) === 'aligned' ? cells.at(-1) === 'true' : undefined;
      const declared = devices.get(device) ?? { entity: { kind: 'device', name: device }, aligned, columns: [] };
      devices.set(device, declared);
      declared.columns.push({ name, type, details: detailsOf(name, row, wrong) });
      const database = formatPath(parseNodes(row['storage group'] ?? row.database ?? '') ?? []);
      if (database && isWithin(device, database)) databases.add(database);
    }
  }
  return { entities: [...devices.values()], databases: [...databases] };
}

function detailsOf(name: string, row: Partial<Record<string, string>>, wrong: (cause: string) => Error): SeriesDetails {
  const alias = row.alias && parseNodes(`root.${row.alias}`)?.slice(1).join('.');
  const details: SeriesDetails = {
    encoding: row.encoding,
    compressor: row.compression,
    // The Java tool's import gave every series its own name as an alias.
    alias: alias === name ? undefined : alias,
    tags: labelsOf(row.tags, guessTags, wrong),
    attributes: labelsOf(row.attributes, parseAttributes, wrong),
  };
  return Object.fromEntries(Object.entries(details).filter(([, value]) => value));
}

function labelsOf(
  text: string | undefined,
  parse: (listed: string) => Labels,
  wrong: (cause: string) => Error,
): Labels | undefined {
  if (!text || text === '{}' || text === 'null') return undefined;
  const labels = text.startsWith('{"') && text.endsWith('"}') ? parse(text) : {};
  if (Object.keys(labels).length === 0) throw wrong(`${excerpt(text)} is not a list of tags or attributes`);
  return labels;
}
