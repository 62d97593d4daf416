import { CAUSES, MANIFEST, MARKER } from '../../repository/folder/names.js';
import type { Store } from '../../stores/store.js';
import { collect } from '../../util/async.js';
import { damaged, someOf, usage, withPlace } from '../../util/errors.js';
import type { Remarks } from '../../util/remarks.js';
import { checkDeletionLists } from './deletion-lists.js';
import {
  type FoundFile,
  hasKnownExtension,
  kindByContent,
  kindByName,
  LOGGER_TABLE,
  SERIES_LIST,
  TSFILE,
  WORKBOOK,
} from './file-kinds.js';
import { inputFile, startOf } from './input-file.js';
import { REQUEST_FILE, STRUCTURE_FILE } from './java-tool-notes.js';
import {
  asCatalogued,
  checkFileCount,
  checkLastLine,
  type JavaToolFolder,
  javaToolFolder,
  type OpenFile,
} from './java-tool-folder.js';
import { asRefusedRows, isListOfCauses } from './refused-rows.js';
import { refusalOf, unreadableByName, unreadableKindOf } from './unreadable-kinds.js';
import type { LooseFileOptions } from '../options.js';
import type { InputFile, ReadSettings } from '../rows/rows.js';

/** What Hadoop and IoTDB leave beside data. */
const SIDE_FILES = /(?:^|\/)(?:_SUCCESS|_(?:common_)?metadata|\.[^/]*\.crc)$|\.tsfile\.(?:resource|mods2?)$/i;
/** Where programs keep what is not finished, or not theirs to show. */
const HIDDEN = /(?:^|\/)(?:\.|_temporary\/|_delta_log\/|__MACOSX\/|~\$)/;

const NO_FORMAT = 'left out, because the name shows no format; give -f such a file to import it';

export interface Folder {
  readonly files: readonly FoundFile[];
  /** What the folder itself says about how its files are written. */
  readonly settings: Pick<ReadSettings, 'charset' | 'quoting'>;
  /** Whether all its files were taken from one server at one time. */
  readonly isOneExport: boolean;
  /** Compares the number of devices in its structure file with its data files. */
  readonly checkDevices?: (devices: number) => void;
}

const byNumber = new Intl.Collator('en', { numeric: true });

/** Finds the files to import, in the order of their names. Whatever it leaves out, it names. */
export async function readFolder(
  store: Store,
  only: string | undefined,
  options: LooseFileOptions,
  remarks: Remarks,
): Promise<Folder> {
  const open: OpenFile = (name) => inputFile(store, name, options.signal);
  const java = await javaToolFolder(open);
  const listing = only === undefined ? await collect(store.list()) : undefined;
  const names = only === undefined ? namesIn(store, listing ?? [], java, remarks) : [only];
  let files: FoundFile[] = [];
  for (const name of names) {
    options.signal.throwIfAborted();
    const file = await open(name);
    if (!file) throw usage(`there is no file ${name}`, 'Check the path given to -f.');
    const found = await identify(file, only !== undefined, options.format).catch((error: unknown) => {
      throw withPlace(name, error);
    });
    if (found) files.push(found);
    else remarks.add(name, NO_FORMAT);
  }
  files = ofFormat(files, options.format ?? (only === undefined ? java?.request?.format : undefined), remarks);
  await checkDeletionLists(
    store,
    files.filter(({ kind }) => kind === TSFILE).map(({ file }) => file.name),
    listing,
  );
  let checkDevices: Folder['checkDevices'];
  if (java && only === undefined) {
    const found = files.length;
    files = await asCatalogued(files, java, open, remarks);
    const counts = { taken: files.length, leftOut: found - files.length };
    if (java.request?.format !== 'TSFILE')
      checkDevices = (devices) => checkFileCount(java, { ...counts, devices }, remarks);
  }
  if (java?.structure && only !== STRUCTURE_FILE) files.unshift(java.structure);
  for (const { file, kind } of java ? files : []) {
    const isText = kind === SERIES_LIST ? (options.structure ?? true) : kind.format === 'CSV' || kind.format === 'SQL';
    if (isText) await checkLastLine(file);
  }
  if (files.length === 0) throw nothingToImport(store, listing ?? []);
  if (options.sheet !== undefined && !files.some(({ kind }) => kind === WORKBOOK))
    throw usage('--sheet is for Excel workbooks, and none of the files is one', 'Leave it out.');
  if (only !== undefined && (await open(MANIFEST))) files = files.map((found) => ({ ...found, isOurs: true }));
  const lists = await Promise.all((listing ?? [CAUSES]).filter(isListOfCauses).map(open));
  files = await asRefusedRows(
    files,
    lists.filter((list) => list !== undefined),
  );
  const settings: Folder['settings'] = java ? { charset: java.request?.charset, quoting: 'iotdb' } : {};
  return { files, settings, isOneExport: java !== undefined, checkDevices };
}

function nothingToImport(store: Store, listing: readonly string[]): Error {
  const message = `there is nothing to import in ${store.location}`;
  for (const name of listing) {
    const kind = unreadableByName(name);
    if (kind) return usage(`${message}: ${name} is ${kind.description}`, kind.advice);
  }
  return usage(message, 'Give -f a backup, a data file or a folder of them.');
}

function isBackupNote(name: string): boolean {
  return [REQUEST_FILE, STRUCTURE_FILE, MANIFEST, MARKER].includes(name) || /^CATALOG_[A-Z0-9]+\.CATALOG$/.test(name);
}

function namesIn(
  store: Store,
  listing: readonly string[],
  java: JavaToolFolder | undefined,
  remarks: Remarks,
): string[] {
  const all = listing.filter((name) => !SIDE_FILES.test(name) && !isListOfCauses(name)).sort(byNumber.compare);
  const notes = all.filter((name) => isBackupNote(name.slice(name.lastIndexOf('/') + 1)));
  const inner = notes.find((name) => name.includes('/'));
  if (!java && inner !== undefined) {
    throw usage(
      `${store.location} holds a backup in ${inner.replace(/\/[^/]*$/, '')}`,
      'Give -f the folder of one backup.',
    );
  }
  if (!java && notes.length > 0) throw lostManifest(someOf(notes));
  return all.filter((name) => {
    if (notes.includes(name)) return false;
    const unreadable = unreadableByName(name);
    if (java && name.includes('/')) remarks.add(name, "left out, because the Java tool's folders have no subfolders");
    else if (HIDDEN.test(name)) remarks.add(name, 'left out, as hidden or temporary');
    else if (unreadable) remarks.add(name, `left out, as ${unreadable.description}. ${unreadable.advice}`);
    else if (!hasKnownExtension(name) && !LOGGER_TABLE.extension.test(name)) remarks.add(name, NO_FORMAT);
    else {
      if (/=[^/]*\//.test(name) && !/\.(?:avro|parq\w*|pq)$/i.test(name)) {
        remarks.add(name, "the values in the folders' names were not imported");
      }
      return true;
    }
    return false;
  });
}

function lostManifest(evidence: string): Error {
  return damaged(
    `${evidence} belongs to a backup that is unfinished or has lost its manifest`,
    'Finish the export with --resume, or fetch the whole backup. To rescue a CSV, SQL, JSON, Parquet or Avro file, give -f that file.',
  );
}

/** Undefined for a file of a folder that turns out to be of no known format. */
async function identify(
  file: InputFile,
  isChosen: boolean,
  format: string | undefined,
): Promise<FoundFile | undefined> {
  const { name } = file;
  const { start, isPacked } = await startOf(file);
  const isNamed = hasKnownExtension(name);
  if (!isChosen && !isNamed && !LOGGER_TABLE.starts(start)) return undefined;
  const unreadable = unreadableKindOf(name, start);
  if (unreadable) throw refusalOf(unreadable);
  const kind = isNamed ? kindByName(name, start) : kindByContent(start, isChosen ? format : undefined);
  if (!kind) {
    throw damaged(
      `${name} does not start as the Java tool's files do: it is damaged, or belongs to a backup that has lost its manifest`,
      'Fetch the whole backup, and give -f its folder.',
    );
  }
  if (isPacked && kind.isReadInParts) {
    throw usage(
      'the file is compressed with gzip, and one of its kind cannot be read so',
      'Unpack it, or give it on standard input with -f -.',
    );
  }
  return { file, kind };
}

function ofFormat(files: FoundFile[], format: string | undefined, remarks: Remarks): FoundFile[] {
  const data = files.filter(({ kind }) => kind.format);
  if (format === undefined || data.length === 0) return files;
  if (!data.some(({ kind }) => kind.format === format)) {
    const found = [...new Set(data.map(({ kind }) => kind.format))].join(' and ');
    throw usage(
      `the files are ${found}, not ${format}`,
      'Leave out -c, or --from-format in convert: the format is found out.',
    );
  }
  return files.filter(({ file, kind }) => {
    const isWanted = !kind.format || kind.format === format;
    if (!isWanted) remarks.add(file.name, `left out, as not ${format}`);
    return isWanted;
  });
}
