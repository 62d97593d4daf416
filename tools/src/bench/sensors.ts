import { type Column, columnOf, type DataType } from '@tool/backup-core';
import { takeRows } from '../../../packages/backup-core/dist/model/column-rows.js';
import { bytesOf } from '../../../packages/backup-core/dist/model/column.js';
import type { Workload } from './workloads.js';

const BLOB_BYTES = 1 << 20;
const TYPES = [
  ...['DOUBLE', 'FLOAT', 'INT64', 'INT32', 'BOOLEAN'],
  ...['DOUBLE', 'FLOAT', 'DOUBLE', 'INT32', 'TEXT'],
] as readonly DataType[];
const STATES = ['running', 'idle', 'maintenance', 'fault E42'];
const ROWS_PER_STATE = 300;
const FIRST_TIME_MS = 1_700_000_000_000;

export function typeOfSeries(index: number, { values }: Pick<Workload, 'values'> = {}): DataType {
  if (values) return values === 'noise' ? 'DOUBLE' : 'BLOB';
  return TYPES[index % TYPES.length];
}

export function timesOf(
  rows: Int32Array,
  { stepMs = 1000, values }: Pick<Workload, 'stepMs' | 'values'> = {},
): BigInt64Array {
  const lateness = (row: number): number => (values === 'noise' ? (scramble(row) >>> 0) % stepMs : 0);
  return BigInt64Array.from(rows, (row) => BigInt(FIRST_TIME_MS + row * stepMs + lateness(row)));
}

/** Spreads every bit of a word over all 32. */
export function scramble(word: number): number {
  const once = Math.imul(word ^ (word >>> 16), 0x21f0aaad);
  const twice = Math.imul(once ^ (once >>> 15), 0x735a2d97);
  return twice ^ (twice >>> 15);
}

/** Seeded readings that look like a machine's: slow waves with noise, counters, flags and a few status words. */
export class Sensors {
  private state: number;

  constructor(
    seed: number,
    private readonly isNoise: boolean = false,
  ) {
    this.state = scramble(seed);
  }

  /** The values at these row numbers. */
  read(type: DataType, rows: Int32Array): Column {
    if (this.isNoise) return { type: 'DOUBLE', values: Float64Array.from(rows, () => this.normal()) };
    if (type === 'BLOB')
      return columnOf(
        type,
        Array.from(rows, () => bytesOf(Uint32Array.from({ length: BLOB_BYTES / 4 }, () => this.uniform() * 2 ** 32))),
      );
    if (type === 'TEXT') {
      const states = rows.map((row) => Math.floor(row / ROWS_PER_STATE) % STATES.length);
      return takeRows(columnOf(type, STATES), states);
    }
    if (type === 'INT64') {
      return { type, values: BigInt64Array.from(rows, (row) => BigInt(row * 7 + Math.floor(this.uniform() * 7))) };
    }
    const phase = this.uniform() * 6;
    const wave = new Float64Array(rows).map((row) => 50 + 20 * Math.sin(row / 500 + phase) + 0.3 * this.normal());
    if (type === 'DOUBLE') return { type, values: wave.map((value) => Math.round(value * 1000) / 1000) };
    if (type === 'FLOAT') return { type, values: new Float32Array(wave.map((value) => Math.round(value * 10) / 10)) };
    if (type === 'BOOLEAN') return { type, values: new Uint8Array(wave.map((value) => Number(value > 50))) };
    return { type: 'INT32', values: new Int32Array(wave) };
  }

  /** Above 0 and below 1. */
  private uniform(): number {
    this.state = (this.state + 0x9e3779b9) | 0;
    return ((scramble(this.state) >>> 0) + 0.5) / 2 ** 32;
  }

  private normal(): number {
    return Math.sqrt(-2 * Math.log(this.uniform())) * Math.cos(2 * Math.PI * this.uniform());
  }
}
