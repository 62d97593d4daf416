import { posix } from 'node:path';
import type { RandomAccessFile } from '../../../stores/random-access.js';
import { BINARY_WORKBOOK, refusalOf, ZIP } from '../../folder/unreadable-kinds.js';
import { type DateSystem, meaningOfBuiltInFormat, meaningOfFormat, type NumberMeaning } from './number-cells.js';
import { type Attributes, decodeXml, parseWhole } from './xml-parts.js';
import { damagedWorkbook, WorkbookZip } from './zip-file.js';

/** Of sheets, links or formats. Excel stops at about 65,000 styles. */
const MOST_ITEMS = 1 << 18;

export interface Sheet {
  readonly name: string;
  /** Undefined for a sheet without cells, such as a chart. */
  readonly part: string | undefined;
  readonly isHidden: boolean;
}

/** What it takes to read the sheets of a workbook. */
export interface Workbook {
  readonly zip: WorkbookZip;
  readonly sheets: readonly Sheet[];
  readonly sharedStringsPart: string | undefined;
  /** By the number of a cell's style. */
  readonly meanings: readonly NumberMeaning[];
  readonly dateSystem: DateSystem;
  /** Whether its writer left the formulas for a spreadsheet program to calculate. */
  readonly isUncalculated: boolean;
}

interface Link {
  readonly id: string | undefined;
  readonly type: string;
  readonly part: string;
}

const isTrue = (value: string | undefined): boolean => value === '1' || value === 'true';

export async function readWorkbook(file: RandomAccessFile): Promise<Workbook> {
  const zip = await WorkbookZip.open(file);
  const main = (await linksOf(zip, '')).find(({ type }) => type === 'officeDocument')?.part;
  if (main?.endsWith('.bin')) throw refusalOf(BINARY_WORKBOOK);
  if (main === undefined) throw refusalOf(ZIP);
  const links = await linksOf(zip, main);
  const partOfType = (wanted: string): string | undefined => links.find(({ type }) => type === wanted)?.part;
  const linksById = new Map(links.map((link) => [link.id, link]));
  const elements = await elementsOf(zip, main, ['sheets/sheet', 'workbook/workbookPr', 'workbook/calcPr']);
  const [sheets, properties, calculation] = elements;
  if (sheets.length === 0) throw refusalOf(ZIP);
  return {
    zip,
    sheets: sheets.map((attributes) => sheetOf(attributes, linksById)),
    sharedStringsPart: partOfType('sharedStrings'),
    meanings: await meaningsOfStyles(zip, partOfType('styles')),
    dateSystem: isTrue(properties.at(0)?.date1904) ? 1904 : 1900,
    isUncalculated: isTrue(calculation.at(0)?.fullCalcOnLoad),
  };
}

function sheetOf(attributes: Attributes, links: ReadonlyMap<string | undefined, Link>): Sheet {
  const name = decodeXml(attributes.name ?? '');
  const id = Object.entries(attributes).find(([key]) => key.endsWith(':id'))?.[1];
  const link = links.get(id);
  // Excel lists an old macro module as a sheet with an empty id.
  if (!link && id !== '') throw damagedWorkbook(`the sheet ${JSON.stringify(name)} is missing`);
  const isHidden = (attributes.state ?? 'visible') !== 'visible';
  return { name, part: link?.type === 'worksheet' ? link.part : undefined, isHidden };
}

/** For each path, such as `sheets/sheet`, the attributes of the elements that have that parent and name. */
async function elementsOf(zip: WorkbookZip, part: string, paths: readonly string[]): Promise<Attributes[][]> {
  const found = paths.map((): Attributes[] => []);
  const parents: string[] = [];
  await parseWhole(zip, part, {
    open(name, attributes) {
      const path = paths.indexOf(`${parents.at(-1)}/${name}`);
      parents.push(name);
      if (path >= 0 && found[path].push(attributes()) > MOST_ITEMS) throw new Error(`it has too many of ${name}`);
    },
    close: () => void parents.pop(),
  });
  return found;
}

/** The parts that a part, or with an empty name the whole file, refers to. */
async function linksOf(zip: WorkbookZip, part: string): Promise<Link[]> {
  const folder = posix.dirname(part);
  const list = posix.join(folder, '_rels', `${posix.basename(part)}.rels`);
  if (!zip.has(list)) return [];
  const [links] = await elementsOf(zip, list, ['Relationships/Relationship']);
  return links.map(({ Id, Type = '', Target = '' }) => ({
    id: Id,
    type: posix.basename(Type),
    part: posix.resolve('/', folder, decodeXml(Target)).slice(1),
  }));
}

async function meaningsOfStyles(zip: WorkbookZip, part: string | undefined): Promise<NumberMeaning[]> {
  if (part === undefined) return [];
  const [formats, styles] = await elementsOf(zip, part, ['numFmts/numFmt', 'cellXfs/xf']);
  const own = new Map(
    formats.map(({ numFmtId, formatCode = '' }) => [numFmtId, meaningOfFormat(decodeXml(formatCode))]),
  );
  return styles.map(({ numFmtId }) => own.get(numFmtId) ?? meaningOfBuiltInFormat(Number(numFmtId)));
}
