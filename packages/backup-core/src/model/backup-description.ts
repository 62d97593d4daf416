/** Which backup a job wrote or read. */
export interface BackupDescription {
  /** Its id, as a listing shows it. */
  readonly backup: string;
  /** The path or URL of its folder or repository. */
  readonly location: string;
  /** An ISO date, as is `finished`. */
  readonly started: string;
  readonly finished: string;
}
