const HOUR_MS = 3_600_000;

/** The usual abbreviations, by their hours east of UTC. Some have several meanings. */
const NAMES: readonly (readonly [hours: number, names: string])[] = [
  [-10, 'HST'],
  [-9, 'AKST'],
  [-8, 'PST AKDT'],
  [-7, 'MST PDT'],
  [-6, 'CST MDT'],
  [-5, 'EST CDT CST COT PET'],
  [-4, 'EDT AST CDT CLT'],
  [-3.5, 'NST'],
  [-3, 'ADT BRT ART CLST'],
  [-2.5, 'NDT'],
  [0, 'WET'],
  [1, 'CET MEZ MET WEST BST IST WAT'],
  [2, 'CEST MESZ MEST EET IST SAST CAT'],
  [3, 'EEST MSK IDT EAT TRT AST'],
  [5, 'PKT'],
  [5.5, 'IST'],
  [6, 'BST'],
  [7, 'ICT WIB'],
  [8, 'CST HKT SGT AWST PHT PST MYT'],
  [9, 'JST KST'],
  [9.5, 'ACST'],
  [10, 'AEST'],
  [10.5, 'ACDT'],
  [11, 'AEDT'],
  [12, 'NZST'],
  [13, 'NZDT'],
];

/** The milliseconds east of UTC that an abbreviation can mean. */
export function offsetsNamed(name: string): number[] {
  return NAMES.filter(([, names]) => names.split(' ').includes(name.toUpperCase())).map(([hours]) => hours * HOUR_MS);
}
