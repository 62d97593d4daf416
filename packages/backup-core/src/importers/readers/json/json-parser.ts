import { type BackupError, damaged } from '../../../util/errors.js';
import { checkDepth, type Tree } from '../../rows/nested-rows.js';
import { checkValueCount } from '../../rows/row-limits.js';
import { excerpt } from '../../rows/rows.js';

const WORD = /[\w.+-]*/y;
const NUMBER = /^(?:-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?|NaN|-?Infinity|true|false)$/;
const STRING_STOP = /["\\\n]/g;

export const JSON_HINT = 'Mend the record, or go on without such records with --error-output.';

/** Parses one JSON value, keeping each number as it is written. `at` is left at its end, or at its fault. */
export class JsonParser {
  /** Inside the outermost. */
  private values: number = 0;

  constructor(
    private readonly text: string,
    public at: number,
  ) {}

  value(depth: number = 0): Tree {
    checkDepth(depth);
    checkValueCount(this.values++);
    const next = this.peek();
    if (next === '{') return this.object(depth);
    if (next === '[') return this.list(']', () => this.value(depth + 1));
    if (next === '"') return { type: 'TEXT', value: this.string(), mayBeBase64: true };
    WORD.lastIndex = this.at;
    const word = WORD.exec(this.text)?.[0] ?? '';
    if (word !== 'null' && !NUMBER.test(word)) {
      if (this.at + word.length === this.text.length) this.at = this.text.length;
      throw this.expected('a value');
    }
    this.at += word.length;
    return word === 'null' ? null : word;
  }

  private object(depth: number): Map<string, Tree> {
    const fields = new Map<string, Tree>();
    this.list('}', () => {
      if (this.peek() !== '"') throw this.expected('a name in double quotes');
      const name = this.string();
      if (fields.has(name)) throw damaged(`the record has ${excerpt(name)} twice`, JSON_HINT);
      if (this.peek() !== ':') throw this.expected('a colon');
      this.at++;
      fields.set(name, this.value(depth + 1));
    });
    return fields;
  }

  private list<T>(closing: string, item: () => T): T[] {
    const items: T[] = [];
    this.at++;
    while (this.peek() !== closing) {
      if (items.length > 0) {
        if (this.peek() !== ',') throw this.expected(`a comma or ${closing}`);
        this.at++;
      }
      items.push(item());
    }
    this.at++;
    return items;
  }

  private string(): string {
    const { text, at: start } = this;
    let hasEscapes = false;
    for (STRING_STOP.lastIndex = start + 1; ; STRING_STOP.lastIndex++) {
      this.at = STRING_STOP.test(text) ? STRING_STOP.lastIndex - 1 : text.length;
      if (text[this.at] === '"') break;
      if (text[this.at] !== '\\') throw this.expected('a closing quote');
      hasEscapes = true;
    }
    this.at++;
    if (!hasEscapes) return text.slice(start + 1, this.at - 1);
    try {
      const value = JSON.parse(text.slice(start, this.at)) as string;
      if (value.isWellFormed()) return value;
    } catch {
      // Reported below, like half of a surrogate pair.
    }
    throw damaged(`the string ${excerpt(text.slice(start + 1, this.at - 1))} has a wrong escape`, JSON_HINT);
  }

  private peek(): string {
    while (this.text.charCodeAt(this.at) <= 0x20) this.at++;
    return this.text.charAt(this.at);
  }

  private expected(what: string): BackupError {
    const found = this.at < this.text.length ? excerpt(this.text.slice(this.at, this.at + 12)) : 'the end of the file';
    return damaged(`the JSON should have ${what}, but has ${found}`, JSON_HINT);
  }
}
