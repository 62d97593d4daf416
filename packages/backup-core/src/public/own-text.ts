import { OWN_TEXTS } from './own-texts.js';

let patterns: readonly RegExp[] | undefined;

/** Gives a test of whether the library itself wrote the character at an offset of a message. */
export function ownTextOf(message: string): (offset: number) => boolean {
  let ranges: readonly (readonly [start: number, end: number] | undefined)[] | undefined;
  return (offset) => {
    // A hint may begin with an option's help, in upper case.
    patterns ??= OWN_TEXTS.map((source) => new RegExp(source, 'dgis'));
    ranges ??= patterns
      .flatMap((pattern) => [...message.matchAll(pattern)])
      .flatMap((match) => match.indices?.slice(1) ?? []);
    return ranges.some((range) => range !== undefined && range[0] <= offset && offset < range[1]);
  };
}
