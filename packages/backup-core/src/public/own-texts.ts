/**
 * The build fills this in with every text of the library that holds a flag, each as a pattern whose groups are the
 * library's own words. What lies between those, such as the name of a file or a column, is the user's.
 */
export const OWN_TEXTS: readonly string[] = [];
