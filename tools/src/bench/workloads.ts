export const WORKLOAD_NAMES = [
  'fleet',
  'large',
  'deep',
  'many',
  'wide',
  'sparse',
  'table',
  'crowd',
  'thin',
  'unlike',
  'noise',
  'blobs',
] as const;
export type WorkloadName = (typeof WORKLOAD_NAMES)[number];

export const CASES = [
  'export',
  'import',
  'repository',
  'verify',
  'encrypted',
  'snapshot',
  'cores',
  'live',
  'start',
  'library',
  's3',
  'shards',
  'loose',
  'mapping',
  'follow',
] as const;
export type Case = (typeof CASES)[number];

interface Shape {
  readonly devices: number;
  /** Of each device. */
  readonly series: number;
  readonly rows: number;
  /** How a query drains the server fastest. */
  readonly devicesPerQuery: number;
  readonly seriesPerQuery: number;
  /** Each row has a value of one series alone. */
  readonly isSparse?: true;
  readonly isTable?: true;
  /** From one row to the next. By default a second. */
  readonly stepMs?: number;
  /** No two devices have a series of one name. */
  readonly hasOwnNames?: true;
  /** Full-precision doubles at irregular times under deep paths, or blobs of a megabyte. By default, sensors' readings. */
  readonly values?: 'noise' | 'blobs';
  /** What is timed by default, beside export and import. */
  readonly cases?: readonly Case[];
}

export interface Workload extends Shape {
  readonly name: WorkloadName;
  readonly dialect: 'tree' | 'table';
  readonly database: string;
  readonly points: number;
  /** The flags that make an export take it. */
  readonly selection: readonly string[];
}

export const TABLE = 'fleet';
const DEVICES_PER_GROUP = 100;

const FLEET: Shape = { devices: 200, series: 10, rows: 10_000, devicesPerQuery: 20, seriesPerQuery: 10 };

const SHAPES: Record<WorkloadName, Shape> = {
  fleet: {
    ...FLEET,
    cases: ['repository', 'verify', 'encrypted', 'live', 'start', 'library', 's3', 'loose', 'mapping'],
  },
  large: { ...FLEET, rows: 50_000, cases: ['repository', 'snapshot', 'cores', 'follow'] },
  deep: { devices: 1, series: 10, rows: 2_000_000, devicesPerQuery: 1, seriesPerQuery: 5 },
  many: { devices: 10_000, series: 5, rows: 20, devicesPerQuery: 100, seriesPerQuery: 5, cases: ['repository', 's3'] },
  wide: { devices: 1, series: 5000, rows: 1000, devicesPerQuery: 1, seriesPerQuery: 250 },
  sparse: { devices: 1, series: 800, rows: 240_000, devicesPerQuery: 1, seriesPerQuery: 4, isSparse: true },
  table: { ...FLEET, isTable: true, cases: ['shards', 'mapping'] },
  crowd: { devices: 50_000, series: 2, rows: 2, devicesPerQuery: 50_000, seriesPerQuery: 2, isTable: true },
  thin: { devices: 20, series: 3, rows: 26_280, devicesPerQuery: 5, seriesPerQuery: 3, stepMs: 3_600_000 },
  unlike: { devices: 2000, series: 8, rows: 200, devicesPerQuery: 8, seriesPerQuery: 8, hasOwnNames: true },
  noise: { devices: 20, series: 5, rows: 100_000, devicesPerQuery: 5, seriesPerQuery: 5, values: 'noise' },
  blobs: { devices: 4, series: 1, rows: 50, devicesPerQuery: 1, seriesPerQuery: 1, values: 'blobs' },
};

export function workloadOf(name: WorkloadName, rowScale: number, deviceScale: number): Workload {
  const shape = SHAPES[name];
  const scaled = (count: number, scale: number): number => Math.max(1, Math.round(count * scale));
  const [devices, rows] = [scaled(shape.devices, deviceScale), scaled(shape.rows, rowScale)];
  const common = { ...shape, name, devices, rows, points: devices * (shape.isSparse ? 1 : shape.series) * rows };
  return shape.isTable
    ? { ...common, dialect: 'table', database: `bench_${name}`, selection: ['--database', `bench_${name}`] }
    : { ...common, dialect: 'tree', database: `root.${name}`, selection: ['-i', `root.${name}.**`] };
}

export function range(length: number): number[] {
  return Array.from({ length }, (_, index) => index);
}

export function groupOf(device: number): string {
  return `g${Math.floor(device / DEVICES_PER_GROUP)}`;
}

export function devicePath({ database, values }: Workload, device: number): string {
  const levels = values === 'noise' ? '.north.plant7.hall2.line4.cell9.axis1.motor' : '';
  return `${database}${levels}.${groupOf(device)}.d${device}`;
}

export function seriesNames({ series, hasOwnNames }: Workload, device: number = 0): string[] {
  return range(series).map((index) => `s${index + (hasOwnNames ? device * series : 0)}`);
}
