import { readFileSync } from 'node:fs';

/**
 * The build lists every text of the library that holds a flag, each as a pattern whose groups are the library's own
 * words. What lies between those, such as the name of a file or a column, is the user's.
 */
export const OWN_TEXTS_FILE: URL = new URL('../../dist/public/own-texts.json', import.meta.url);

let patterns: readonly RegExp[] | undefined;

function readPatterns(): RegExp[] {
  try {
    const sources = JSON.parse(readFileSync(OWN_TEXTS_FILE, 'utf8')) as string[];
    // A hint may begin with an option's help, in upper case.
    return sources.map((source) => new RegExp(source, 'dgis'));
  } catch {
    // A bundler leaves the file behind. A message that names flags is then better than none.
    return [];
  }
}

/** Gives a test of whether the library itself wrote the character at an offset of a message. */
export function ownTextOf(message: string): (offset: number) => boolean {
  let ranges: readonly (readonly [start: number, end: number] | undefined)[] | undefined;
  return (offset) => {
    patterns ??= readPatterns();
    ranges ??= patterns
      .flatMap((pattern) => [...message.matchAll(pattern)])
      .flatMap((match) => match.indices?.slice(1) ?? []);
    return ranges.some((range) => range !== undefined && range[0] <= offset && offset < range[1]);
  };
}
