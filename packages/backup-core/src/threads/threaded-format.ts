import type { FileEncoder, Format, FormatSettings } from '../formats/format.js';
import { type FormatName, loadFormat } from '../formats/registry.js';
import type { Batch } from '../model/batch.js';
import type { Entity } from '../model/entity.js';
import { compute } from './compute.js';

/** A format whose blocks are encoded in whichever thread is free. */
export async function loadThreadedFormat(name: FormatName): Promise<Format> {
  const format = await loadFormat(name);
  return {
    ...format,
    createEncoder: (settings) => threadedEncoder(name, settings, format.createEncoder(settings)),
  };
}

/** An encoder with a footer must see each of its blocks, and stays as it is. */
function threadedEncoder(format: FormatName, settings: FormatSettings, own: FileEncoder): FileEncoder {
  return own.footer ? own : new ThreadedEncoder(format, settings, own);
}

class ThreadedEncoder implements FileEncoder {
  shortenedTimes: number = 0;
  private blockEscapes: number = 0;

  constructor(
    private readonly format: FormatName,
    private readonly settings: FormatSettings,
    private readonly own: FileEncoder,
  ) {}

  get escapes(): number {
    return this.own.escapes + this.blockEscapes;
  }

  header(entity: Entity): ReturnType<FileEncoder['header']> {
    return this.own.header(entity);
  }

  async block(batch: Batch): Promise<Uint8Array> {
    const { format, settings } = this;
    const encoded = await compute('encode', { format, settings, batch }, batch.entity, batch.times.length);
    this.blockEscapes += encoded.escapes;
    this.shortenedTimes += encoded.shortenedTimes;
    return encoded.bytes;
  }
}
