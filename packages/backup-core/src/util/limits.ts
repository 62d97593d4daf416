const MIB = 1024 * 1024;

/** Input that claims or inflates to more than this is refused. `docs/reference/limits.md` lists the same figures. */
export const LIMITS = {
  /** One block, as stored and once decoded. */
  blockBytes: 256 * MIB,
  blockRows: 1 << 20,
  /** Rows times columns of one block. */
  blockCells: 1 << 24,
  /** One line or record of any text file, the manifest included. */
  lineBytes: 128 * MIB,
  /** Cells of one row of a file, and columns of one device or table in the files of an import. */
  columns: 1 << 18,
  /** Columns of a device or table for each cell that its average row has in the files. */
  columnsPerCell: 10_000,
  /** The same in long form, where the rows of one time count as one. */
  seriesPerCell: 50_000,
  /** Values of one record of a file, with those inside its lists and objects. */
  recordValues: 1 << 20,
  /** The different texts of one workbook, which are held while a sheet is read. */
  workbookTextBytes: 96 * MIB,
  /** One message from or to a server. */
  frameBytes: 256 * MIB,
  /** Levels of nesting in a time condition, a JSON record or a server's reply. */
  nesting: 64,
} as const;
