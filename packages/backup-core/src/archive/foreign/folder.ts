import {
  catalogFileFor,
  readCatalog,
  readRequest,
  type Request,
  REQUEST_FILE,
  STRUCTURE_FILE,
} from '../../formats/legacy/folder-notes.js';
import type { InputFile, ReadSettings } from '../../formats/loose/rows.js';
import { collect } from '../../model/async.js';
import { damaged, someOf, usage, within } from '../../model/errors.js';
import type { Store } from '../../stores/store.js';
import { CAUSES, MANIFEST, MARKER } from '../names.js';
import { type FileKind, hasKnownExtension, kindByContent, kindByName, SERIES_LIST } from './file-kinds.js';
import { inputFile, startOf } from './input-file.js';
import type { Notices } from './notices.js';
import type { ForeignOptions } from './options.js';

/** What operating systems, Hadoop and IoTDB leave beside data. */
const LITTER =
  /(?:^|\/)(?:\.DS_Store|Thumbs\.db|desktop\.ini|_SUCCESS|_(?:common_)?metadata|\._[^/]*|\.[^/]*\.crc)$|\.tsfile\.(?:resource|mods2?)$/i;
/** Where programs keep what is not finished, or not theirs to show. */
const HIDDEN = /(?:^|\/)(?:\.|_temporary\/|_delta_log\/|__MACOSX\/|~\$)/;
/** What `--error-output` calls the rows that a server refused. Beside them lie records as users' files had them. */
const REFUSED_ROWS = /(?:^|\/)(?:rows|[^./]+\.[^./]+)\.csv$/;

export interface FoundFile {
  readonly file: InputFile;
  readonly kind: FileKind;
  /** Whether we wrote it, which settles how it is quoted. */
  readonly isOurs?: boolean;
}

export interface Folder {
  readonly files: readonly FoundFile[];
  /** What the folder itself says about how its files are written. */
  readonly settings: Pick<ReadSettings, 'charset' | 'quoting'>;
}

interface JavaToolFolder {
  readonly request?: Request;
  readonly structure?: FoundFile;
}

type Open = (name: string) => Promise<InputFile | undefined>;

const byNumber = new Intl.Collator('en', { numeric: true });

/** Finds the files to import, in the order of their names. Whatever it leaves out, it names. */
export async function readFolder(
  store: Store,
  only: string | undefined,
  options: ForeignOptions,
  notices: Notices,
): Promise<Folder> {
  const open: Open = (name) => inputFile(store, name, options.signal);
  const java = await javaToolFolder(open);
  const names = only === undefined ? await namesIn(store, java, notices) : [only];
  let files: FoundFile[] = [];
  for (const name of names) {
    options.signal.throwIfAborted();
    files.push(await identify(await open(name), name, options.format));
  }
  files = ofFormat(files, options.format ?? (only === undefined ? java?.request?.format : undefined), notices);
  if (java && only === undefined) files = await asCatalogued(files, java, open, notices);
  if (java?.structure && only !== STRUCTURE_FILE) files.unshift(java.structure);
  if (files.length === 0) {
    throw usage(
      `there is nothing to import in ${store.location}`,
      'Give -f a backup, a data file or a folder of them.',
    );
  }
  if (only !== undefined && (await open(MANIFEST))) files = files.map((found) => ({ ...found, isOurs: true }));
  if (await open(CAUSES)) {
    for (const [at, found] of files.entries()) {
      const isTyped = /^[^\n]*\([A-Z\d ]+\)/.test((await startOf(found.file)).toString());
      files[at] = { ...found, isOurs: isTyped && REFUSED_ROWS.test(found.file.name) };
    }
  }
  return { files, settings: java ? { charset: java.request?.charset, quoting: 'iotdb' } : {} };
}

async function javaToolFolder(open: Open): Promise<JavaToolFolder | undefined> {
  const [requestFile, structureFile] = [await open(REQUEST_FILE), await open(STRUCTURE_FILE)];
  const request = requestFile && (await readRequest(requestFile));
  const isJavaTools = structureFile && (request ?? kindByName(STRUCTURE_FILE, await startOf(structureFile)));
  const structure = isJavaTools ? { file: structureFile, kind: SERIES_LIST } : undefined;
  return request || structure ? { request, structure } : undefined;
}

function isBackupNote(name: string): boolean {
  return [REQUEST_FILE, STRUCTURE_FILE, MANIFEST, MARKER].includes(name) || /^CATALOG_[A-Z0-9]+\.CATALOG$/.test(name);
}

async function namesIn(store: Store, java: JavaToolFolder | undefined, notices: Notices): Promise<string[]> {
  const all = (await collect(store.list()))
    .filter((name) => !LITTER.test(name) && name !== CAUSES)
    .sort(byNumber.compare);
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
    if (java && name.includes('/')) notices.add(name, "left out, because the Java tool's folders have no subfolders");
    else if (HIDDEN.test(name)) notices.add(name, 'left out, as hidden or temporary');
    else if (!hasKnownExtension(name))
      notices.add(name, 'left out, because the name shows no format; give -f such a file to import it');
    else {
      if (/=[^/]*\//.test(name) && !/\.(?:avro|parq\w*|pq)$/i.test(name)) {
        notices.add(name, "the values in the folders' names were not imported");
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

async function identify(file: InputFile | undefined, name: string, format: string | undefined): Promise<FoundFile> {
  if (!file) throw usage(`there is no file ${name}`, 'Check the path given to -f.');
  const start = await startOf(file).catch((error: unknown) => {
    throw within(name, error);
  });
  if (!hasKnownExtension(name)) return { file, kind: kindByContent(start, format) };
  const kind = kindByName(name, start);
  if (kind) return { file, kind };
  throw damaged(
    `${name} does not start as the Java tool's files do: it is damaged, or belongs to a backup that has lost its manifest`,
    'Fetch the whole backup, and give -f its folder.',
  );
}

function ofFormat(files: FoundFile[], format: string | undefined, notices: Notices): FoundFile[] {
  const data = files.filter(({ kind }) => kind.format);
  if (format === undefined || data.length === 0) return files;
  if (!data.some(({ kind }) => kind.format === format)) {
    const found = [...new Set(data.map(({ kind }) => kind.format))].join(' and ');
    throw usage(`the files are ${found}, not ${format}`, 'Leave out -c: import finds out the format.');
  }
  return files.filter(({ file, kind }) => {
    const isWanted = !kind.format || kind.format === format;
    if (!isWanted) notices.add(file.name, `left out, as not ${format}`);
    return isWanted;
  });
}

/** The Java tool never empties a folder, so files of an earlier export may lie among those of the last. */
async function asCatalogued(
  files: FoundFile[],
  { request }: JavaToolFolder,
  open: Open,
  notices: Notices,
): Promise<FoundFile[]> {
  const formats = new Set(files.flatMap(({ kind }) => kind.format ?? []));
  const [format = request?.format] = formats;
  if (format === undefined || formats.size > 1 || format === 'TSFILE' || (request && request.format !== format))
    return files;
  const numberOf = ({ file }: FoundFile): string | undefined => /^\d+(?=\.)/.exec(file.name)?.[0];
  const catalog = await open(catalogFileFor(format));
  const isNumbered = request?.isNumbered ?? true;
  if (isNumbered && !catalog) return files;
  const listed = catalog && isNumbered ? await readCatalog(catalog) : undefined;
  const present = new Set(files.map(numberOf));
  const missing = [...(listed ?? [])].filter((number) => !present.has(number));
  if (missing.length > 0) {
    throw damaged(
      `${catalogFileFor(format)} lists files that are missing: ${someOf(missing)}`,
      'Fetch them, or remove the catalog to import the rest.',
    );
  }
  return files.filter((found) => {
    const number = numberOf(found);
    const isCurrent = listed ? number !== undefined && listed.has(number) : number === undefined;
    if (!isCurrent)
      notices.add(
        found.file.name,
        "left out, as not part of the folder's last export; give -f such a file to import it",
      );
    return isCurrent;
  });
}
