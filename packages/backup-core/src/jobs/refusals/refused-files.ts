import { posix } from 'node:path';
import { createInterface } from 'node:readline';
import { Readable } from 'node:stream';
import { trueNameLine } from '../../importers/folder/refused-rows.js';
import { CAUSES } from '../../repository/folder/names.js';
import { isSecret } from '../../stores/encryption.js';
import type { FileWriter, Store } from '../../stores/store.js';

/** An encrypted file cannot be added to later, so this much is gathered before files are written. */
const GATHERED_BYTES = 8 << 20;
const UNFIT_FOR_A_FILE_NAME = /["*/:<>?\\|\p{C}]|^[.-]/gu;

/** Some refused rows, as text. */
export interface RefusedText {
  /** What their file must be called for an import to put them in their place. */
  readonly trueName: string;
  readonly header: Uint8Array;
  readonly bytes: Uint8Array;
  readonly cause: string;
}

/** The files of one `--error-output` folder. Each call is awaited before the next. */
export interface RefusedFiles {
  /** Those of these files that an earlier run saved, judged with its list of causes. */
  savedEarlier(names: readonly string[]): Promise<string[]>;
  add(rows: RefusedText): Promise<void>;
  /** Makes all so far last. May be called again. */
  close(): Promise<void>;
}

export function refusedFilesIn(store: Store): RefusedFiles {
  return isSecret(store) ? new EncryptedFiles(store) : new PlainFiles(store);
}

/** Equal for rows that can go in one file. */
function fileKeyOf({ trueName, header }: RefusedText): string {
  return `${trueName}\n${Buffer.from(header).toString('latin1')}`;
}

function causeLine(name: string, cause: string): string {
  return `${name}: ${cause.replace(/[\r\n]+/g, ' ')}\n`;
}

class PlainFiles implements RefusedFiles {
  private readonly names: Set<string> = new Set();
  /** By `fileKeyOf`. */
  private readonly files: Map<string, string> = new Map();

  constructor(private readonly store: Store) {}

  async savedEarlier(names: readonly string[]): Promise<string[]> {
    const unknown = new Set(names);
    for await (const line of createInterface({ input: Readable.from(this.store.read(CAUSES)) }))
      for (const name of unknown) if (line.startsWith(`${name}: `)) unknown.delete(name);
    return names.filter((name) => !unknown.has(name));
  }

  async add(rows: RefusedText): Promise<void> {
    const name = this.files.get(fileKeyOf(rows)) ?? (await this.begin(rows));
    await this.append(CAUSES, Buffer.from(causeLine(name, rows.cause)));
    await this.append(name, this.names.has(name) ? rows.bytes : Buffer.concat([rows.header, rows.bytes]));
  }

  close(): Promise<void> {
    return this.store.sync();
  }

  private async begin(rows: RefusedText): Promise<string> {
    const fit = rows.trueName.replace(UNFIT_FOR_A_FILE_NAME, '_');
    // A table's name is that of its file, so a second file of one name gets a folder.
    const name = this.names.has(fit) ? `${this.names.size}/${fit}` : fit;
    this.files.set(fileKeyOf(rows), name);
    if (fit !== rows.trueName) await this.append(CAUSES, Buffer.from(trueNameLine(name, rows.trueName)));
    return name;
  }

  private async append(name: string, bytes: Uint8Array): Promise<void> {
    const size = await this.store.size(name);
    const writer = await (size === undefined || !this.store.reopen
      ? this.store.create(name)
      : this.store.reopen(name, size));
    this.names.add(name);
    try {
      await writer.write(bytes);
    } finally {
      await writer.close();
    }
  }
}

/** Numbers its files, so that no name shows. */
class EncryptedFiles implements RefusedFiles {
  /** By `fileKeyOf`. */
  private readonly gathered: Map<string, { readonly name: string; readonly pieces: Uint8Array[] }> = new Map();
  private gatheredBytes: number = 0;
  private files: number = 0;
  private causes: FileWriter | undefined;

  constructor(private readonly store: Store) {}

  /** By their names alone: a job that was killed leaves a list of causes that cannot be opened. */
  savedEarlier(names: readonly string[]): Promise<string[]> {
    return Promise.resolve(names.filter((name) => /^\d+(?:\.\w+)?$/.test(name)));
  }

  async add(rows: RefusedText): Promise<void> {
    const { trueName, header, bytes, cause } = rows;
    this.causes ??= await this.store.create(CAUSES);
    let file = this.gathered.get(fileKeyOf(rows));
    if (!file) {
      file = { name: `${++this.files}${posix.extname(trueName)}`, pieces: [Buffer.from(header)] };
      this.gathered.set(fileKeyOf(rows), file);
      this.gatheredBytes += header.length;
      await this.causes.write(Buffer.from(trueNameLine(file.name, trueName)));
    }
    await this.causes.write(Buffer.from(causeLine(file.name, cause)));
    // A copy, since a record's bytes may be a small part of a large buffer.
    file.pieces.push(Buffer.from(bytes));
    this.gatheredBytes += bytes.length;
    if (this.gatheredBytes >= GATHERED_BYTES) await this.writeGathered();
  }

  async close(): Promise<void> {
    const { causes } = this;
    this.causes = undefined;
    await causes?.close();
    await this.writeGathered();
    await this.store.sync();
  }

  private async writeGathered(): Promise<void> {
    const files = [...this.gathered.values()];
    this.gathered.clear();
    this.gatheredBytes = 0;
    for (const { name, pieces } of files) {
      const writer = await this.store.create(name);
      try {
        await writer.write(Buffer.concat(pieces));
      } finally {
        await writer.close();
      }
    }
  }
}
