const QUERY_BYTES = 16 << 20;
/** The first devices may be smaller than the later ones. */
const MOST_GROWTH = 32;

/**
 * Learns how many devices a query may read. The server merges the rows of its regions, and each region fills the memory
 * for results with rows whose turn has not come. A few large queries can use it all, and then wait for each other for good.
 */
export class QuerySize {
  devices: number = 1;
  private bytesADevice: number = 0;

  /** A query of so many devices has given so many bytes. */
  note(devices: number, bytes: number): void {
    this.bytesADevice = Math.max(bytes / devices, this.bytesADevice / 2);
    const most = Math.max(this.devices, devices * MOST_GROWTH);
    this.devices = Math.max(1, Math.min(most, Math.floor(QUERY_BYTES / this.bytesADevice)));
  }
}
