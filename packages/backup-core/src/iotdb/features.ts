/** A release such as `[1, 3]`, which stands for 1.3.0. */
type Release = readonly number[];

/**
 * Every way in which the releases of the server differ, and the first release that is known to have each.
 * A feature is always what the newer releases do. Other code asks `server.supports`, and never looks at a version.
 * Where the release is 2.0.12, earlier ones may have the feature too, so the way without it must be right for them.
 */
const FIRST_RELEASE = {
  // Sessions and queries.
  /** It ends a reply at 8 MiB, however many rows were asked for. */
  capsReplies: [2, 0, 12],
  /** It frees the memory that it had set aside for a query which it then refuses. */
  freesRefusedQueries: [2, 0, 12],

  // Series and their values.
  /** The encoding CAMEL. */
  camelEncoding: [2, 0, 6],
  /** STRING, BLOB, DATE and TIMESTAMP. */
  newerTypes: [1, 3, 3],
  /** RLE and TS_2DIFF keep NaN and very large floats, and RLBE keeps any float. */
  keepsUnusualFloats: [2, 0, 12],
  /** A single tablet may hold times beyond `LOADABLE_TIMES`, whatever the server's settings. Earlier ones are asked. */
  takesFarTimes: [2, 0, 12],

  // Tables.
  /** The table model. */
  tables: [2],
  /** A time column with another name, or in another place than the first. */
  ownTimeColumn: [2, 0, 8],
  /** A tablet may go to a table of any name. Earlier ones are asked, since some read it as a path of the tree. */
  anyTableName: [2, 0, 12],
  /** A null attribute in a tablet leaves the stored one as it is. Before, it erases it. */
  nullAttributesInTablets: [2, 0, 12],
  /** A tablet must name a FIELD. */
  tabletsNeedField: [2, 0, 2],
  /** Dropping a table's only FIELD leaves its rows. Before, it can take them along. */
  rowsOutlastFields: [2, 0, 12],
  /** A row whose only value is refused is not stored, though its device is created. */
  dropsRefusedRows: [2, 0, 12],
  /** A table keeps rows at the least and the greatest INT64 time. Before, a flush can lose them. */
  extremeTableTimes: [2, 0, 12],

  // Whole files.
  /** A pipe can send its TsFiles as a snapshot needs them. */
  sendsSnapshots: [1, 3, 4],
  /** A pipe that is given a loose range of times sends the files that overlap it, as they stand. */
  looseTimeRanges: [2, 0, 12],
  /** It tells how many bytes a pipe is to send. Before, a snapshot may wait 100 seconds for its pipe to end. */
  endsSnapshotsAtOnce: [2, 0, 12],
  /** Each pipe makes its own copy of a list of deletions. Before, it may send the copy that an earlier pipe made. */
  sendsFreshDeletions: [2, 0, 12],
  /** It loads the TsFiles of a snapshot. */
  loadsSnapshots: [2],

  // The catalog.
  /** READ_DATA and its like, and the statements that grant them. Before, it refuses what it would now hide. */
  privilegesByKind: [1, 3],
  /** A TTL on a device or a pattern. Before, only a database has one. */
  ttlPatterns: [1, 3, 3],
  /** Privileges on tables and their databases. */
  tablePrivileges: [2, 0, 2],
  /** SYSTEM and SECURITY, in place of ten narrower privileges and of rights that only root had. Earlier ones are asked. */
  systemPrivilege: [2, 0, 8],
} as const satisfies Record<string, Release>;

export type Feature = keyof typeof FIRST_RELEASE;

const OLDEST_SUPPORTED: Release = [1, 2];

export function isSupportedRelease(version: string): boolean {
  return isAtLeast(version, OLDEST_SUPPORTED);
}

export function featuresOf(version: string): Set<Feature> {
  const features = Object.keys(FIRST_RELEASE) as Feature[];
  return new Set(features.filter((feature) => isAtLeast(version, FIRST_RELEASE[feature])));
}

/** A build without a number, such as UNKNOWN, counts as new. */
function isAtLeast(version: string, release: Release): boolean {
  const own = version.split('.').map((part) => parseInt(part, 10));
  const differs = release.findIndex((part, index) => part !== own[index]);
  return differs === -1 || !(own[differs] < release[differs]);
}
