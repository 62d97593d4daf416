import { damaged, someOf } from '../../util/errors.js';
import type { Remarks } from '../../util/remarks.js';
import { type FoundFile, kindByName, SERIES_LIST } from './file-kinds.js';
import { startOf } from './input-file.js';
import type { InputFile } from '../rows/rows.js';
import {
  catalogFileFor,
  readCatalogFile,
  readRequest,
  type Request,
  REQUEST_FILE,
  STRUCTURE_FILE,
} from './java-tool-notes.js';

export interface JavaToolFolder {
  readonly request?: Request;
  readonly structure?: FoundFile;
}

export type OpenFile = (name: string) => Promise<InputFile | undefined>;

export async function javaToolFolder(open: OpenFile): Promise<JavaToolFolder | undefined> {
  const [requestFile, structureFile] = [await open(REQUEST_FILE), await open(STRUCTURE_FILE)];
  const request = requestFile && (await readRequest(requestFile));
  const isJavaTools = structureFile && (request ?? kindByName(STRUCTURE_FILE, (await startOf(structureFile)).start));
  const structure = isJavaTools ? { file: structureFile, kind: SERIES_LIST } : undefined;
  return request || structure ? { request, structure } : undefined;
}

/** The Java tool never empties a folder, so files of an earlier export may lie among those of the last. */
export async function asCatalogued(
  files: FoundFile[],
  { request }: JavaToolFolder,
  open: OpenFile,
  remarks: Remarks,
): Promise<FoundFile[]> {
  const formats = new Set(files.flatMap(({ kind }) => kind.format ?? []));
  const [format = request?.format] = formats;
  if (format === undefined || formats.size > 1 || format === 'TSFILE' || (request && request.format !== format))
    return files;
  const numberOf = ({ file }: FoundFile): string | undefined => /^\d+(?=\.)/.exec(file.name)?.[0];
  const catalog = await open(catalogFileFor(format));
  const isNumbered = request?.isNumbered ?? true;
  if (isNumbered && !catalog) return files;
  if (catalog && isNumbered) await checkLastLine(catalog);
  const listed = catalog && isNumbered ? await readCatalogFile(catalog) : undefined;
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
      remarks.add(
        found.file.name,
        "left out, as not part of the folder's last export; give -f such a file to import it",
      );
    return isCurrent;
  });
}

/** The Java tool ends every line, and the rest of a last line that was cut could pass for another value. */
export async function checkLastLine(file: InputFile): Promise<void> {
  if (file.size === 0 || (await startOf(file)).isPacked) return;
  // A charset may pad its line feed with zeros.
  const tail = await file.read(Math.max(0, file.size - 4), file.size);
  if (tail.findLast((byte) => byte !== 0) === 0x0a) return;
  throw damaged(
    `${file.name} was cut short: the Java tool ends every line, and its last line has no end`,
    'Fetch another copy of it. If it was edited by hand and is whole, add the line end.',
  );
}

/** Its export writes a file for each device, so fewer files mean a cut catalog, or a part of the export. */
export function checkFileCount(
  { request }: JavaToolFolder,
  counts: { devices: number; taken: number; leftOut: number },
  remarks: Remarks,
): void {
  const { devices, taken, leftOut } = counts;
  if (taken >= devices || !request?.hasStructure) return;
  const finding = `it has ${devices} devices, but the export has data files for ${taken}`;
  if (leftOut > 0 && request.isNumbered) {
    throw damaged(
      `${STRUCTURE_FILE}: ${finding}, and ${leftOut} more files are not in the catalog, which may have been cut short`,
      'Fetch another copy of the catalog, or remove it to import every file.',
    );
  }
  remarks.add(STRUCTURE_FILE, finding);
}
