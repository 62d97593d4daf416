import { setImmediate as breathe } from 'node:timers/promises';
import { crc32 } from 'node:zlib';
import type { Format } from '../../formats/format.js';
import { collect } from '../../util/async.js';
import type { Entity } from '../../model/entity.js';
import { damaged } from '../../util/errors.js';
import { fingerprint } from '../../pipeline/source.js';
import { readAll, type Store } from '../../stores/store.js';
import { HashingWriter } from '../lines.js';
import { type DataFile, entityOf } from '../manifest.js';
import { type Assembled, isIntact, noteAssembled, readAssembled } from './assembled.js';
import { appendBlock, closeFile, type Destination, type Draft } from './entity-writer.js';
import type { Layout } from './layouts.js';
import { reserve } from '../folder/own-files.js';

/** Where a block lies: first in a spool file, then in its final one. */
interface Place {
  readonly entity: Entity;
  /** A fingerprint of how the entity is declared, which a file holds besides its rows. */
  readonly schema: string | undefined;
  readonly rows: number;
  file: DataFile;
  offset: number;
  length: number;
  crc32: number;
}

export interface Regrouping {
  readonly store: Store;
  readonly format: Format;
  readonly layout: Layout;
  readonly spool: Destination;
  readonly signal: AbortSignal;
}

/**
 * Entities arrive one at a time, but a layout's files cut across them. So their blocks are spooled in the folder, and
 * the files are made from the spool one by one: a single one is open, however many there are.
 */
export async function* regroup(drafts: () => AsyncIterable<Draft>, job: Regrouping): AsyncGenerator<Draft> {
  const places: Place[] = [];
  const members = new Map<string, Place[]>();
  let previous: { readonly columns: string; readonly entity: Entity } | undefined;
  for await (const draft of drafts()) {
    if (draft.kind === 'roster') continue;
    const columns = JSON.stringify(draft.columns);
    // Neighbours mostly have the same columns, and can share them.
    const entity =
      previous?.columns === columns ? { ...entityOf(draft, []), columns: previous.entity.columns } : entityOf(draft);
    previous = { columns, entity };
    const files = draft.files.map(({ name, size }) => ({ name, size, sha256: '' }));
    for (const { file, offset, length, crc32: crc, rows, first } of draft.blocks) {
      const place = { entity, schema: draft.schema, rows, file: files[file], offset, length, crc32: crc };
      const name = job.layout.fileOf(entity, draft.stem, BigInt(first)) + job.format.extension;
      places.push(place);
      if (!members.get(name)?.push(place)) members.set(name, [place]);
    }
  }
  let escapes = await assembleAll(members, job);
  let next = 0;
  for await (const draft of drafts()) {
    if (draft.kind === 'roster') {
      yield draft;
      continue;
    }
    const files = new Map<DataFile, number>();
    const blocks = draft.blocks.map((block) => {
      const { file, offset, length, crc32: crc } = places[next++];
      if (!files.has(file)) files.set(file, files.size);
      return { ...block, file: files.get(file) ?? 0, offset, length, crc32: crc };
    });
    yield { ...draft, files: [...files.keys()], blocks, escapes };
    escapes = 0;
  }
}

/** Moves each place to its final file, and gives the number of escapes. */
async function assembleAll(members: ReadonlyMap<string, readonly Place[]>, job: Regrouping): Promise<number> {
  const { store } = job;
  const names = await collect(store.list());
  const earlier = await readAssembled(store, names);
  await reserve(store, names, { files: [...members.keys()] });
  for (const name of earlier.keys()) if (!members.has(name)) await store.delete(name);
  let escapes = 0;
  for (const [name, places] of members) {
    const inputs = fingerprint(
      places.map(({ entity, schema, length, crc32: crc }) => [entity.name, schema, length, crc]),
    );
    let assembled = earlier.get(name);
    if (assembled?.inputs !== inputs || !(await isIntact(store, assembled))) {
      assembled = { inputs, ...(await assemble(name, places, job)) };
      await noteAssembled(store, assembled);
    }
    const { file, blocks } = assembled;
    places.forEach((place, index) => Object.assign(place, blocks[index], { file }));
    escapes += assembled.escapes;
  }
  return escapes;
}

async function assemble(
  name: string,
  places: readonly Place[],
  { store, format, spool, signal }: Regrouping,
): Promise<Omit<Assembled, 'inputs'>> {
  const blocks: Assembled['blocks'][number][] = [];
  const encoder = format.createEncoder(spool.settings);
  const writer = await HashingWriter.create(store, name);
  try {
    for (const place of places) {
      // Small blocks are read and written without a wait, which would starve Ctrl-C and the lock's beat.
      await breathe();
      signal.throwIfAborted();
      const { entity, rows, offset, file } = place;
      const read = (start: number, end: number): Promise<Buffer> => readAll(spool.store, file.name, { start, end });
      const bytes = await read(offset, offset + place.length);
      if (crc32(bytes) !== place.crc32)
        throw damaged(`${store.location}/${file.name} changed during the job`, 'Run the same command with --resume.');
      const batch = await spool.format.decode(
        { bytes, entity, rows, offset, file: { size: file.size, read } },
        spool.settings,
      );
      blocks.push(await appendBlock(writer, encoder, batch));
    }
    return { file: await closeFile(writer, encoder), blocks, escapes: encoder.escapes };
  } catch (error) {
    await writer.abort();
    throw error;
  }
}
