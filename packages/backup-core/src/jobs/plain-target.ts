import type { Writable } from 'node:stream';
import { capabilitiesOf, FORMAT_NAMES, type FormatName } from '../formats/registry.js';
import { placeOf } from '../stores/locations.js';
import { storeAt } from '../stores/open-store.js';
import { usage } from '../util/errors.js';
import { type Checked, nameOf, only } from './options/check.js';
import { FILE_SINK, FOLDER_SINK, QUEUE, S3, SNAPSHOT, WRITING } from './options/groups.js';
import { type ExportOptions, TO_FILE, type ToFileOptions } from './options/options.js';

/** Tells whether a job writes one plain file or a backup, and refuses the options of the other. */

/** In place of a file's name: the job's `stream`, which the command makes its standard output. */
const STREAM_NAME = '-';

const NOT_FOR_FILES = { ...FOLDER_SINK, ...SNAPSHOT, ...QUEUE, resume: WRITING.resume };

type Options = Omit<Checked<ExportOptions>, 'folder'>;

export function formatOfName(name: string): FormatName | undefined {
  return FORMAT_NAMES.find((format) => {
    const { plainExtension } = capabilitiesOf(format);
    return plainExtension !== undefined && name.toLowerCase().endsWith(plainExtension);
  });
}

/** Whether a location may be a plain file's, by its name alone. */
function mayBePlainFile(target: unknown): target is string {
  if (typeof target !== 'string') return false;
  const isBucketOrHost = /^\w{2,}:\/\/[^/]*$/.test(target);
  return target === STREAM_NAME || (!isBucketOrHost && formatOfName(target) !== undefined);
}

/** The options of `toFile`, if the target is a plain file. */
export async function plainFileOf(target: unknown, options: Options): Promise<ToFileOptions | undefined> {
  if (!mayBePlainFile(target) || (target !== STREAM_NAME && (await isFolder(target, options)))) {
    refusePlainOptions(options);
    return undefined;
  }
  const hint = 'Leave it out, or write a backup: a name that ends in / is always a folder.';
  const unfit = Object.keys(NOT_FOR_FILES).find((key) => isGiven(options, key) && !Object.hasOwn(TO_FILE, key));
  if (unfit !== undefined && !(unfit === 'charset' && /^utf-?8$/i.test(options.charset ?? '')))
    throw usage(`${nameOf(NOT_FOR_FILES, unfit)} does not apply to one plain file`, hint);
  if (options.content === 'schema') throw usage('--content schema leaves nothing for a plain file', hint);
  return { ...only(TO_FILE, options), file: target === STREAM_NAME ? streamOf(options) : target };
}

function refusePlainOptions(options: Options): void {
  const unfit = Object.keys(FILE_SINK).find((key) => isGiven(options, key));
  if (unfit !== undefined)
    throw usage(`${nameOf(FILE_SINK, unfit)} is for one plain file, not a backup`, 'Write to a name such as out.csv.');
}

function isGiven(options: object, key: string): boolean {
  const value: unknown = Reflect.get(options, key);
  return value !== undefined && (value !== false || key === 'numbered');
}

function streamOf({ stream }: Options): Writable {
  if (!stream) throw usage(`${STREAM_NAME} stands for the option stream, which was not given`, 'Give it a Writable.');
  return stream;
}

export async function isFolder(location: string, options: Options): Promise<boolean> {
  const store = await storeAt(location, { ...only(S3, options), signal: options.signal });
  try {
    const { folder, name } = placeOf(store);
    return (await folder.size(name)) === undefined && (await folder.folders()).includes(name);
  } finally {
    store.close?.();
  }
}
