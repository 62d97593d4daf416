import { randomUUID } from 'node:crypto';
import { crc32 } from 'node:zlib';
import type { Entity } from '../../model/entity.js';
import { HashingWriter } from '../../stores/hashing-writer.js';
import type { DataFile } from '../manifest.js';
import type { Draft } from './draft.js';
import type { OwnFileSettings } from './place-in-own-files.js';
import { encodeBlock, type EntityFiles, type Placement } from './placement.js';

const PACK_BYTES = 8 << 20;

export type PackSettings = Pick<OwnFileSettings, 'store' | 'format' | 'formatName' | 'settings' | 'prefix'>;

interface Pack {
  /** All drafts with a block in the pack hold this one object, which is complete once the pack is written. */
  readonly file: { -readonly [Key in keyof DataFile]: DataFile[Key] };
  readonly blocks: Uint8Array[];
}

/** Puts the blocks of all entities end to end, so that many small ones make few files. The format must need no footer. */
export class PackPlacement implements Placement {
  private pack: Pack | undefined;
  private written: Promise<void> = Promise.resolve();

  constructor(private readonly settings: PackSettings) {}

  begin(_entity: Entity, _stem: string, files: DataFile[]): EntityFiles {
    const encoder = this.settings.format.createEncoder(this.settings.settings);
    return {
      add: async (batch) => this.add(await encodeBlock(encoder, batch), files),
      resumePoint: () => ({ files: [...files], escapes: encoder.escapes }),
      close: () => Promise.resolve(encoder.escapes),
      abort: () => Promise.resolve(),
    };
  }

  flush(): Promise<void> {
    const { pack } = this;
    this.pack = undefined;
    if (pack) this.written = this.written.then(() => this.write(pack));
    return this.written;
  }

  finish(drafts: () => AsyncIterable<Draft>): AsyncIterable<Draft> {
    return drafts();
  }

  private async add(bytes: Uint8Array, files: DataFile[]): ReturnType<EntityFiles['add']> {
    const { file, blocks } = (this.pack ??= this.newPack());
    if (files.at(-1) !== file) files.push(file);
    const location = { file: files.length - 1, offset: file.size, length: bytes.length, crc32: crc32(bytes) };
    blocks.push(bytes);
    file.size += bytes.length;
    if (file.size >= PACK_BYTES) await this.flush();
    return location;
  }

  private newPack(): Pack {
    const { prefix, format, formatName } = this.settings;
    const name = `${prefix}${randomUUID()}${format.extension}`;
    return { file: { name, size: 0, sha256: '', format: formatName }, blocks: [] };
  }

  private async write({ file, blocks }: Pack): Promise<void> {
    const writer = await HashingWriter.create(this.settings.store, file.name);
    try {
      await writer.write(Buffer.concat(blocks));
      file.sha256 = (await writer.close()).sha256;
    } catch (error) {
      await writer.abort();
      throw error;
    }
  }
}
