import type { FileEncoder, Format, FormatSettings } from '../../formats/format.js';
import type { FormatName } from '../../formats/registry.js';
import type { Batch } from '../../model/batch.js';
import type { Entity } from '../../model/entity.js';
import { HashingWriter } from '../../stores/hashing-writer.js';
import type { Store } from '../../stores/store.js';
import type { DataFile } from '../manifest.js';
import { hashStart } from '../read/integrity.js';
import type { Draft } from './draft.js';
import { appendBlock, closeFile, type EntityFiles, type Placement, type ResumePoint } from './placement.js';

export interface OwnFileSettings {
  readonly store: Store;
  readonly format: Format;
  /** If it is not the backup's own. */
  readonly formatName?: FormatName | undefined;
  readonly settings: FormatSettings;
  /** What stands before each file's name. */
  readonly prefix: string;
  /** In a store that cannot go on with a file, the size at which the next part begins. */
  readonly partBytes: number;
  /** Whether an entity with no rows gets a file too. */
  readonly writesEmpty: boolean;
}

interface OpenFile {
  readonly index: number;
  readonly writer: HashingWriter;
  readonly encoder: FileEncoder;
}

/** Gives each entity a file of its own. */
export function placeInOwnFiles(settings: OwnFileSettings): Placement {
  return {
    begin: (entity, stem, files, earlier) => new OwnFiles(settings, entity, stem, files, earlier),
    flush: () => Promise.resolve(),
    finish: (drafts) => drafts(),
  };
}

class OwnFiles implements EntityFiles {
  private escapes: number;
  private open: OpenFile | undefined;
  /** The file that an earlier run left open. */
  private leftOpen: number | undefined;

  constructor(
    private readonly settings: OwnFileSettings,
    private readonly entity: Entity,
    private readonly stem: string,
    private readonly files: DataFile[],
    earlier: Draft | undefined,
  ) {
    this.escapes = earlier?.escapes ?? 0;
    this.leftOpen = earlier?.partial?.openFile;
  }

  async add(batch: Batch): ReturnType<EntityFiles['add']> {
    const { store, partBytes } = this.settings;
    const { index, writer, encoder } = this.open ?? (await this.openFile());
    const location = await appendBlock(writer, encoder, batch, this.settings.settings.precision);
    if (!encoder.footer && !store.reopen && writer.size >= partBytes) await this.closeOpenFile();
    return { file: index, ...location };
  }

  resumePoint(): ResumePoint | undefined {
    const { open } = this;
    if (open && (open.encoder.footer || !this.settings.store.reopen)) return undefined;
    return {
      files: this.files.map((file, index) => (index === open?.index ? { ...file, ...open.writer.record } : file)),
      escapes: this.escapes + (open?.encoder.escapes ?? 0),
      openFile: open?.index ?? this.leftOpen,
    };
  }

  async close(): Promise<number> {
    if (this.leftOpen !== undefined) await this.openFile();
    if (this.files.length === 0 && this.settings.writesEmpty) {
      const { writer, encoder } = await this.openFile();
      await writer.write(encoder.header(this.entity));
    }
    await this.closeOpenFile();
    return this.escapes;
  }

  async abort(): Promise<void> {
    await this.open?.writer.abort();
  }

  private async openFile(): Promise<OpenFile> {
    const { store, format, formatName, settings, prefix } = this.settings;
    const encoder = format.createEncoder(settings);
    const { leftOpen, files } = this;
    if (leftOpen !== undefined && store.reopen) {
      const { name, size } = files[leftOpen];
      const hash = await hashStart(store, files[leftOpen]);
      const writer = new HashingWriter(name, await store.reopen(name, size), size, hash);
      this.open = { index: leftOpen, encoder, writer };
    } else {
      const part = files.filter((file) => file.backup === undefined).length + 1;
      const name = `${prefix}${this.stem}${part > 1 ? `~${part}` : ''}${format.extension}`;
      this.open = { index: files.length, encoder, writer: await HashingWriter.create(store, name) };
      files.push({ name, size: 0, sha256: '', format: formatName });
    }
    this.leftOpen = undefined;
    return this.open;
  }

  private async closeOpenFile(): Promise<void> {
    if (!this.open) return;
    const { index, writer, encoder } = this.open;
    this.files[index] = { ...this.files[index], ...(await closeFile(writer, encoder)) };
    this.escapes += encoder.escapes;
    this.open = undefined;
  }
}
