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

async function contentOf(file: InputFile): Promise<Buffer> {
  if (file.size > LIMITS.lineBytes) throw damaged(`${file.name} is too large to be what its name says`, 'Remove it.');
  return file.read(0, file.size);
}

/**
 * The file is in whatever charset the machine had, and all that is needed of it is ASCII. In GBK and its like, the
 * second byte of a character may be that of a backslash.
 */
function parseRequest(bytes: Buffer): Partial<Record<string, unknown>> {
  for (const charset of ['utf-8', 'gb18030']) {
    try {
      return JSON.parse(new TextDecoder(charset).decode(bytes)) as Record<string, unknown>;
    } catch {
      continue;
    }
  }
  throw damaged(
    `${REQUEST_FILE} is not JSON`,
    'Fetch another copy of it, or remove it and give -cs if the files need it.',
  );
}

/** Undefined if the Java tool did not write the file. */
export async function readRequest(file: InputFile): Promise<Request | undefined> {
  const bytes = await contentOf(file);
  if (!bytes.includes('"compressEnum"')) return undefined;
  const { compressEnum, charSet, fileSinkStrategyEnum, needTimeseriesStructure } = parseRequest(bytes);
  if (typeof compressEnum !== 'string') return undefined;
  return {
    format: compressEnum,
    charset: typeof charSet === 'string' && charSet !== '' ? charSet : undefined,
    isNumbered: fileSinkStrategyEnum !== 'PATH_FILENAME',
    hasStructure: needTimeseriesStructure === true,
  };
}

/** The numbers of the data files that a catalog lists. */
export async function readCatalogFile(file: InputFile): Promise<Set<string>> {
  return new Set((await contentOf(file)).toString('latin1').match(/^\d+(?=,)/gm));
}
