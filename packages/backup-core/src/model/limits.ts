const MIB = 1024 * 1024;

/** Input that claims or inflates to more than this is refused. `docs/format.md` lists the same figures. */
export const LIMITS = {
  /** One block, as stored and once decoded. */
  blockBytes: 256 * MIB,
  blockRows: 1 << 20,
  /** Rows times columns of one block. */
  blockCells: 1 << 24,
  /** One line or record of any text file, the manifest included. */
  lineBytes: 128 * MIB,
  /** One message from or to a server. */
  frameBytes: 256 * MIB,
  /** Levels of nesting in a time condition, a JSON record or a server's reply. */
  nesting: 64,
} as const;
