import { crc32 } from 'node:zlib';
import type { Format } from '../../formats/format.js';
import type { Entity } from '../../model/entity.js';
import { HashingWriter } from '../../stores/hashing-writer.js';
import { fileIn } from '../../stores/random-access.js';
import type { Store } from '../../stores/store.js';
import { collect } from '../../util/async.js';
import { appendTo } from '../../util/collections.js';
import { damaged } from '../../util/errors.js';
import { shareEventLoop } from '../../util/event-loop.js';
import { fingerprint } from '../../util/fingerprint.js';
import { reserve } from '../folder/own-files.js';
import { type DataFile, entityOf } from '../manifest.js';
import { isIntact } from '../read/integrity.js';
import { type Assembled, noteAssembled, readAssembled } from './assembled.js';
import type { Draft } from './draft.js';
import type { FileLayout } from './layouts.js';
import { PackPlacement, type PackSettings } from './place-in-packs.js';
import { appendBlock, closeFile, type Placement } from './placement.js';

/** Where a block lies: first in a pack, then in its final file. */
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

export interface PartitionSettings {
  readonly store: Store;
  readonly format: Format;
  readonly layout: FileLayout;
  readonly spool: PackSettings;
  readonly signal: AbortSignal;
}

/**
 * Entities arrive one at a time, but a layout's files cut across them. So their blocks wait in packs, and the files are
 * made from those one by one: a single one is open, however many there are.
 */
export function placeInPartitions(settings: PartitionSettings): Placement {
  const packs = new PackPlacement(settings.spool);
  return {
    partitionAt: settings.layout.partitionAt,
    begin: (entity, stem, files) => packs.begin(entity, stem, files),
    flush: () => packs.flush(),
    finish: (drafts) => regroup(drafts, settings),
  };
}

async function* regroup(drafts: () => AsyncIterable<Draft>, job: PartitionSettings): AsyncGenerator<Draft> {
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
      appendTo(members, name, place);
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
async function assembleAll(members: ReadonlyMap<string, readonly Place[]>, job: PartitionSettings): Promise<number> {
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
    if (assembled?.inputs !== inputs || !(await isIntact(store, assembled.file))) {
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
  { store, format, spool, signal }: PartitionSettings,
): Promise<Omit<Assembled, 'inputs'>> {
  const blocks: Assembled['blocks'][number][] = [];
  const encoder = format.createEncoder(spool.settings);
  const writer = await HashingWriter.create(store, name);
  try {
    for (const place of places) {
      await shareEventLoop();
      signal.throwIfAborted();
      const { entity, rows, offset, file } = place;
      const pack = fileIn(spool.store, file);
      const bytes = await pack.read(offset, offset + place.length);
      if (crc32(bytes) !== place.crc32)
        throw damaged(`${store.location}/${file.name} changed during the job`, 'Run the same command with --resume.');
      const batch = await spool.format.decode({ bytes, entity, rows, offset }, spool.settings);
      blocks.push(await appendBlock(writer, encoder, batch, spool.settings.precision));
    }
    return { file: await closeFile(writer, encoder), blocks, escapes: encoder.escapes };
  } catch (error) {
    await writer.abort();
    throw error;
  }
}
