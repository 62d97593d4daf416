import { createHash } from 'node:crypto';
import { readingBack } from '../stores/encryption.js';
import { readAll, type Store } from '../stores/store.js';
import { hasCode } from '../util/errors.js';
import { WORK } from './folder/names.js';

const PREFIX = `${WORK}/journal-`;
const HASH_DIGITS = 64;

export function isJournalFile(name: string): boolean {
  return name.startsWith(PREFIX) && /^\d+$/.test(name.slice(PREFIX.length));
}

export function timeLine(): string {
  return `${JSON.stringify({ savedMs: Date.now() })}\n`;
}

/** What a job has done so far, as numbered pages of JSON lines. Each is written once and whole, which any store can do. */
export class Journal {
  /** The pages that exist, in order. */
  readonly pages: number[];
  private readonly store: Store;

  /** `names` is the folder's listing. */
  constructor(folder: Store, names: readonly string[]) {
    this.store = readingBack(folder);
    this.pages = names
      .filter(isJournalFile)
      .map((name) => Number(name.slice(PREFIX.length)))
      .sort((left, right) => left - right);
  }

  /** Gives the page's number. One call at a time. */
  async append(lines: readonly string[]): Promise<number> {
    const page = (this.pages.at(-1) ?? 0) + 1;
    const body = Buffer.from(lines.join(''));
    await this.store.put(PREFIX + String(page), Buffer.concat([body, Buffer.from(sha256(body))]));
    this.pages.push(page);
    return page;
  }

  /** Undefined if the page is damaged, which costs only the work that it recorded. */
  async read(page: number): Promise<Buffer | undefined> {
    try {
      const bytes = await readAll(this.store, PREFIX + String(page));
      const body = bytes.subarray(0, -HASH_DIGITS);
      return sha256(body) === bytes.subarray(-HASH_DIGITS).toString() ? body : undefined;
    } catch (error) {
      if (hasCode(error, 'DAMAGED')) return undefined;
      throw error;
    }
  }

  /** When the last page was written, if it says so in a first line made by `timeLine`. */
  async lastSavedMs(): Promise<number | undefined> {
    const page = this.pages.at(-1);
    const start = page === undefined ? undefined : (await this.read(page))?.toString('utf8', 0, 64);
    const digits = /^\{"savedMs":(\d+)\}/.exec(start ?? '')?.[1];
    return digits === undefined ? undefined : Number(digits);
  }

  async delete(): Promise<void> {
    for (const page of this.pages.splice(0)) await this.store.delete(PREFIX + String(page));
  }
}

function sha256(bytes: Buffer): string {
  return createHash('sha256').update(bytes).digest('hex');
}
