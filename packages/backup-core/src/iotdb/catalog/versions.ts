import type { Server } from '../server.js';

/** The first release that has each feature. */
const SINCE = {
  logicalViews: [1, 2],
  /** READ_DATA and its like, and the statements that grant them. */
  privilegesByKind: [1, 3],
  /** Before it, only a database has a TTL. */
  ttlPatterns: [1, 3, 3],
  tablePrivileges: [2, 0, 2],
  /** SYSTEM and SECURITY, in place of ten narrower privileges. */
  systemPrivilege: [2, 0, 7],
  /** A time column with another name, or in another place than the first. */
  ownTimeColumn: [2, 0, 8],
} as const;

export function supports(server: Server, feature: keyof typeof SINCE): boolean {
  return server.isAtLeast(...SINCE[feature]);
}
