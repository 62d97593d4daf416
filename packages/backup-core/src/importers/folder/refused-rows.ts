import { posix } from 'node:path';
import { createInterface } from 'node:readline';
import { Readable } from 'node:stream';
import { CAUSES } from '../../repository/folder/names.js';
import type { FoundFile } from './file-kinds.js';
import { startOf } from './input-file.js';
import type { InputFile } from '../rows/rows.js';

/** What `--error-output` calls the rows that a server refused. Beside them lie records as users' files had them. */
const SERVER_ROWS = /(?:^|\/)(?:rows|[^./]+\.[^./]+|"[^/]+")\.csv$/;
const TRUE_NAME_LINE = /^(.+?): stands for ("(?:[^"\\\p{Cc}]|\\["\\bfnrt]|\\u[\da-f]{4})*")$/u;

/** A file's name says which table its rows are for. Where the file cannot have that name, the list of causes has it. */
export function trueNameLine(name: string, trueName: string): string {
  return `${name}: stands for ${JSON.stringify(trueName)}\n`;
}

export function isListOfCauses(name: string): boolean {
  return posix.basename(name) === CAUSES;
}

/** The same files, with those that lie beside or below one of these lists of causes read as `--error-output` wrote them. */
export async function asRefusedRows(files: readonly FoundFile[], lists: readonly InputFile[]): Promise<FoundFile[]> {
  const folders = lists.map(({ name }) => name.slice(0, -CAUSES.length));
  const trueNames = await trueNamesIn(lists);
  const read: FoundFile[] = [];
  for (const found of files) {
    const { file } = found;
    if (!folders.some((folder) => file.name.startsWith(folder))) {
      read.push(found);
      continue;
    }
    const trueName = trueNames.get(file.name);
    const name = trueName === undefined ? file.name : `${file.name}/${trueName}`;
    const isTyped = /^[^\n]*\([A-Z\d ]+\)/.test((await startOf(file)).start.toString());
    read.push({ ...found, file: { ...file, name }, isOurs: isTyped && SERVER_ROWS.test(name) });
  }
  return read;
}

async function trueNamesIn(lists: readonly InputFile[]): Promise<Map<string, string>> {
  const trueNames = new Map<string, string>();
  for (const list of lists) {
    for await (const line of createInterface({ input: Readable.from(list.chunks()) })) {
      const match = TRUE_NAME_LINE.exec(line);
      if (match) trueNames.set(posix.join(posix.dirname(list.name), match[1]), JSON.parse(match[2]) as string);
    }
  }
  return trueNames;
}
