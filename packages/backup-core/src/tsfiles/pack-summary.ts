import { inflateSync } from 'node:zlib';
import { deflate } from 'pako';
import { ByteReader, ByteWriter } from '../util/bytes.js';
import { type BackupError, damaged } from '../util/errors.js';
import { LIMITS } from '../util/limits.js';
import type { FileSummary, SummaryEntry, SummaryLayout } from './file-summary.js';

const HAS_ROWS = 1;
const HAS_OVERLAPS = 2;

/** All but the figures. Each list has an item for each entry, except `layouts`. */
interface Description extends Omit<FileSummary, 'entries'> {
  readonly layouts: SummaryLayout[];
  readonly layoutPlaces: number[];
  /** How many characters of the name before begin this one too. */
  readonly repeated: number[];
  readonly endings: string[];
  readonly flags: number[];
}

/** Each name and figure is written as its difference from that of the entry before, which compresses well. */
export function packSummary({ entries, ...sizes }: FileSummary): string {
  const description: Description = { ...sizes, layouts: [], layoutPlaces: [], repeated: [], endings: [], flags: [] };
  const places = new Map<SummaryLayout, number>();
  const [firsts, spans, points] = [new ByteWriter(), new ByteWriter(), new ByteWriter()];
  let [lastName, lastExtent] = ['', { first: 0n, last: 0n, points: 0 }];
  for (const { name, layout, extent, hasOverlaps } of entries) {
    const place = places.get(layout) ?? description.layouts.push(layout) - 1;
    places.set(layout, place);
    const repeated = commonLength(lastName, name);
    description.layoutPlaces.push(place);
    description.repeated.push(repeated);
    description.endings.push(name.slice(repeated));
    description.flags.push((extent ? HAS_ROWS : 0) | (hasOverlaps ? HAS_OVERLAPS : 0));
    lastName = name;
    if (!extent) continue;
    const shift = extent.first - lastExtent.first;
    firsts.long(BigInt.asIntN(64, shift));
    spans.long(BigInt.asIntN(64, extent.last - lastExtent.last - shift));
    points.signedVarint(extent.points - lastExtent.points);
    lastExtent = extent;
  }
  const parts = [Buffer.from(JSON.stringify(description)), firsts.written(), spans.written(), points.written()];
  return parts.map((part) => Buffer.from(deflate(part)).toString('base64')).join();
}

/** Undefined if it is damaged, which its checksums show. */
export function unpackSummary(packed: string): FileSummary | undefined {
  try {
    const [text, ...figures] = packed.split(',').map(expand);
    const { layouts, layoutPlaces, repeated, endings, flags, ...sizes } = JSON.parse(text.toString()) as Description;
    const [firsts, spans, points] = figures.map((bytes) => new ByteReader(bytes, damagedSummary));
    let [name, extent] = ['', { first: 0n, last: 0n, points: 0 }];
    const entries = flags.map((flag, index): SummaryEntry => {
      name = name.slice(0, repeated[index]) + endings[index];
      const [hasRows, hasOverlaps] = [(flag & HAS_ROWS) !== 0, (flag & HAS_OVERLAPS) !== 0];
      if (hasRows) {
        const shift = firsts.long();
        extent = {
          first: BigInt.asIntN(64, extent.first + shift),
          last: BigInt.asIntN(64, extent.last + shift + spans.long()),
          points: extent.points + points.signedVarint(),
        };
      }
      return { name, layout: layouts[layoutPlaces[index]], extent: hasRows ? extent : undefined, hasOverlaps };
    });
    return { ...sizes, entries };
  } catch {
    return undefined;
  }
}

function commonLength(one: string, other: string): number {
  let length = 0;
  while (length < one.length && one.charCodeAt(length) === other.charCodeAt(length)) length++;
  return length;
}

function damagedSummary(fault: string): BackupError {
  return damaged(`the summary of a file has ${fault}`);
}

function expand(text: string): Buffer {
  return inflateSync(Buffer.from(text, 'base64'), { maxOutputLength: LIMITS.blockBytes });
}
