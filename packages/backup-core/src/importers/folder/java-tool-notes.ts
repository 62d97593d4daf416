import { damaged } from '../../util/errors.js';
import type { InputFile } from '../rows/rows.js';
import { LIMITS } from '../../util/limits.js';

export const REQUEST_FILE = 'REQUEST.json';
export const STRUCTURE_FILE = 'TIMESERIES_STRUCTURE.STRUCTURE';

export function catalogFileFor(format: string): string {
  return `CATALOG_${format === 'CSV' || format === 'SQL' ? format : 'COMPRESS'}.CATALOG`;
}

/** What the Java tool was last asked to write into a folder. */
export interface Request {
  readonly format: string;
  readonly charset: string | undefined;
  readonly isNumbered: boolean;
  /** If not, a structure file beside it is that of an earlier export. */
  readonly hasStructure: boolean;
}

/** These files are in whatever charset the machine had; all that is needed of them is ASCII. */
async function asciiOf(file: InputFile): Promise<string> {
  if (file.size > LIMITS.lineBytes) throw damaged(`${file.name} is too large to be what its name says`, 'Remove it.');
  return (await file.read(0, file.size)).toString('latin1');
}

/** Undefined if the Java tool did not write the file. */
export async function readRequest(file: InputFile): Promise<Request | undefined> {
  const text = await asciiOf(file);
  const field = (name: string): string | undefined => new RegExp(`"${name}"\\s*:\\s*"([^"]+)"`).exec(text)?.[1];
  const format = field('compressEnum');
  const isNumbered = field('fileSinkStrategyEnum') !== 'PATH_FILENAME';
  const hasStructure = /"needTimeseriesStructure"\s*:\s*true/.test(text);
  return format === undefined ? undefined : { format, charset: field('charSet'), isNumbered, hasStructure };
}

/** The numbers of the data files that a catalog lists. */
export async function readCatalogFile(file: InputFile): Promise<Set<string>> {
  return new Set((await asciiOf(file)).match(/^\d+(?=,)/gm));
}
