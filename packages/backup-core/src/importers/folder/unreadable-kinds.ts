import { startsAsTar } from '../../stores/tar/open-tar.js';
import { type BackupError, usage } from '../../util/errors.js';

/** A kind of file that people try, and that has to be unpacked or saved again first. */
export interface UnreadableKind {
  readonly description: string;
  readonly advice: string;
  readonly extension?: RegExp;
  /** Of the first bytes, as Latin-1. */
  readonly start?: (start: string) => boolean;
}

const UNPACK = 'Unpack it, and give -f the files or their folder.';
const SAVE_AGAIN = 'Save it as .xlsx or as CSV, and import that.';
const COMPOUND_FILE = '\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1';

const startsWith =
  (signature: string) =>
  (start: string): boolean =>
    start.startsWith(signature);

function compressed(program: string, extension: RegExp, start: UnreadableKind['start']): UnreadableKind {
  const advice = `Unpack it, or pipe it in: ${program} -dc FILE | data-import -f - ...`;
  return { description: `compressed with ${program}`, advice, extension, start };
}

/** These two start as workbooks do, so under another name only the reader of workbooks can tell them. */
export const ZIP: UnreadableKind = { description: 'a zip archive', advice: UNPACK, extension: /\.zip$/i };
export const BINARY_WORKBOOK: UnreadableKind = {
  description: 'a binary Excel workbook (.xlsb)',
  advice: SAVE_AGAIN,
  extension: /\.xlsb$/i,
};

const OLD_WORKBOOK: UnreadableKind = {
  description: 'an Excel workbook of the old kind (.xls)',
  advice: SAVE_AGAIN,
  extension: /\.xls$/i,
};

const KINDS: readonly UnreadableKind[] = [
  ZIP,
  {
    description: 'a tar archive',
    advice: UNPACK,
    extension: /\.(?:tar(?:\.(?:gz|bz2|xz|zst|lz4))?|tgz|tbz2?|txz|tzst)$/i,
    start: startsAsTar,
  },
  { description: 'a 7z archive', advice: UNPACK, extension: /\.7z$/i, start: startsWith("7z\xbc\xaf'\x1c") },
  { description: 'a rar archive', advice: UNPACK, extension: /\.rar$/i, start: startsWith('Rar!\x1a\x07') },
  compressed('bzip2', /\.bz2$/i, (start) => /^BZh[1-9]1AY&SY/.test(start)),
  compressed('xz', /\.xz$/i, startsWith('\xfd7zXZ\0')),
  compressed('zstd', /\.zstd?$/i, startsWith('(\xb5/\xfd')),
  compressed('lz4', /\.lz4$/i, startsWith('\x04"M\x18')),
  BINARY_WORKBOOK,
  OLD_WORKBOOK,
  {
    description: 'an OpenDocument spreadsheet (.ods)',
    advice: SAVE_AGAIN,
    extension: /\.ods$/i,
    start: (start) => start.startsWith('mimetypeapplication/vnd.oasis.opendocument.spreadsheet', 30),
  },
  {
    description: 'a workbook that is protected by a password, or one of the old kind (.xls)',
    advice: 'Save it without a password as .xlsx or as CSV, and import that.',
    start: startsWith(COMPOUND_FILE),
  },
];

export function unreadableByName(name: string): UnreadableKind | undefined {
  return KINDS.find(({ extension }) => extension?.test(name));
}

export function unreadableKindOf(name: string, startBytes: Buffer): UnreadableKind | undefined {
  const start = startBytes.toString('latin1');
  const named = unreadableByName(name);
  // Many programs give this name to CSV or to a new workbook, which can be read, or to a web page.
  if (named === OLD_WORKBOOK && !start.startsWith(COMPOUND_FILE) && !/^(?:\xef\xbb\xbf)?\s*</.test(start))
    return undefined;
  return named ?? KINDS.find((kind) => kind.start?.(start));
}

export function refusalOf({ description, advice }: UnreadableKind): BackupError {
  return usage(`the file is ${description}`, advice);
}
