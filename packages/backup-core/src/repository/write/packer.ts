import { ByteWriter } from '../../util/bytes.js';

const PACK_BYTES = 8 << 20;

/** Puts small things end to end, and writes each pack once it is full. `Pack` is what its user knows a pack by. */
export class Packer<Pack> {
  private open: { readonly pack: Pack; readonly bytes: ByteWriter } | undefined;
  private written: Promise<void> = Promise.resolve();

  constructor(
    private readonly newPack: () => Pack,
    private readonly write: (pack: Pack, bytes: Buffer) => Promise<void>,
  ) {}

  /** Call `flushIfFull` once the place is noted. */
  add(bytes: Uint8Array): { readonly pack: Pack; readonly offset: number } {
    const open = (this.open ??= { pack: this.newPack(), bytes: new ByteWriter() });
    const offset = open.bytes.length;
    // A copy, since a few bytes may be a view that keeps a large buffer alive.
    open.bytes.copy(bytes);
    return { pack: open.pack, offset };
  }

  async flushIfFull(): Promise<void> {
    if (this.open && this.open.bytes.length >= PACK_BYTES) await this.flush();
  }

  /** Fails if any pack so far could not be written. */
  flush(): Promise<void> {
    const { open } = this;
    this.open = undefined;
    if (open) this.written = this.written.then(() => this.write(open.pack, open.bytes.take()));
    return this.written;
  }
}
