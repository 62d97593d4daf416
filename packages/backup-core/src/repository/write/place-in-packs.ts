import { randomUUID } from 'node:crypto';
import { crc32 } from 'node:zlib';
import type { Entity } from '../../model/entity.js';
import { HashingWriter } from '../../stores/hashing-writer.js';
import type { DataFile } from '../manifest.js';
import type { Draft } from './draft.js';
import { Packer } from './packer.js';
import type { OwnFileSettings } from './place-in-own-files.js';
import { encodeBlock, type EntityFiles, type Placement } from './placement.js';

export type PackSettings = Pick<OwnFileSettings, 'store' | 'format' | 'formatName' | 'settings' | 'prefix'>;

/** All drafts with a block in the pack hold this one object, which is complete once the pack is written. */
type Pack = { -readonly [Key in keyof DataFile]: DataFile[Key] };

/** Puts the blocks of all entities end to end, so that many small ones make few files. The format must need no footer. */
export class PackPlacement implements Placement {
  private readonly packer: Packer<Pack> = new Packer(
    () => this.newPack(),
    (file, bytes) => this.write(file, bytes),
  );

  constructor(private readonly settings: PackSettings) {}

  begin(_entity: Entity, _stem: string, files: DataFile[]): EntityFiles {
    const { format, settings } = this.settings;
    const encoder = format.createEncoder(settings);
    return {
      add: async (batch) => this.add(await encodeBlock(encoder, batch, settings.precision), files),
      resumePoint: () => ({ files: [...files], escapes: encoder.escapes }),
      close: () => Promise.resolve(encoder.escapes),
      abort: () => Promise.resolve(),
    };
  }

  flush(): Promise<void> {
    return this.packer.flush();
  }

  finish(drafts: () => AsyncIterable<Draft>): AsyncIterable<Draft> {
    return drafts();
  }

  private async add(bytes: Uint8Array, files: DataFile[]): ReturnType<EntityFiles['add']> {
    const { pack: file, offset } = this.packer.add(bytes);
    if (files.at(-1) !== file) files.push(file);
    const location = { file: files.length - 1, offset, length: bytes.length, crc32: crc32(bytes) };

    file.size += bytes.length;
    await this.packer.flushIfFull();
    return location;
  }

  private newPack(): Pack {
    const { prefix, format, formatName } = this.settings;
    const name = `${prefix}${randomUUID()}${format.extension}`;
    return { name, size: 0, sha256: '', format: formatName };
  }

  private async write(file: Pack, bytes: Buffer): Promise<void> {
    const writer = await HashingWriter.create(this.settings.store, file.name);
    try {
      await writer.write(bytes);
      file.sha256 = (await writer.close()).sha256;
    } catch (error) {
      await writer.abort();
      throw error;
    }
  }
}
