import { closestMatch } from 'leven';

/** The candidate that was most likely meant: one that is a slip or two away, or else the only one that begins so. */
export function closest(typed: string, candidates: readonly string[]): string | undefined {
  const plain = (word: string): string => word.toLowerCase().replace(/[-_]/g, '');
  const word = plain(typed);
  // Every short word is near some other.
  if (word.length < 3) return undefined;
  const plainCandidates = candidates.map(plain).map((each) => (each.length < 3 ? '' : each));
  const begun = plainCandidates.filter((each) => each.startsWith(word));
  const near = closestMatch(word, plainCandidates.filter(Boolean), { maxDistance: word.length > 3 ? 2 : 1 });
  const meant = begun.length === 1 ? begun[0] : near;
  return meant === undefined ? undefined : candidates[plainCandidates.indexOf(meant)];
}

/** A hint that names the candidate, if there is one. */
export function didYouMean(typed: string, candidates: readonly string[]): string | undefined {
  const meant = closest(typed, candidates);
  return meant === undefined ? undefined : `Did you mean ${meant}?`;
}
