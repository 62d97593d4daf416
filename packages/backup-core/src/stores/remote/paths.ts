import { damaged } from '../../util/errors.js';

/** Refuses a name that a server might resolve to somewhere outside the store's folder. */
export function checkedName(name: string, location: string): string {
  if (name.split('/').some((step) => step === '' || step === '.' || step === '..')) {
    throw damaged(`the name ${name} leads out of ${location}`);
  }
  return name;
}

/**
 * For a server that cannot keep some ASCII character in a name: a private-use character stands in for it
 * (U+F000 plus its code), and U+F000 quotes those two.
 */
export function standInFor(character: string): { stored(name: string): string; given(stored: string): string } {
  const standIn = String.fromCharCode(0xf000 + character.charCodeAt(0));
  const special = new RegExp(`[\uF000${standIn}]`, 'g');
  const encoded = new RegExp(`\uF000(.)|${standIn}`, 'gs');
  return {
    stored: (name) => name.replace(special, '\uF000$&').replaceAll(character, standIn),
    given: (stored) => stored.replace(encoded, (_, quoted: string | undefined) => quoted ?? character),
  };
}
