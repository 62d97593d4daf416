export const WORKLOAD_NAMES = ['fleet', 'deep', 'many', 'wide', 'table'] as const;
export type WorkloadName = (typeof WORKLOAD_NAMES)[number];

interface Shape {
  readonly devices: number;
  /** Of each device. */
  readonly series: number;
  readonly rows: number;
  /** How a query drains the server fastest. */
  readonly devicesPerQuery: number;
  readonly seriesPerQuery: number;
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

const SHAPES: Record<WorkloadName, Shape> = {
  fleet: { devices: 200, series: 10, rows: 10_000, devicesPerQuery: 20, seriesPerQuery: 10 },
  deep: { devices: 1, series: 10, rows: 2_000_000, devicesPerQuery: 1, seriesPerQuery: 5 },
  many: { devices: 10_000, series: 5, rows: 20, devicesPerQuery: 100, seriesPerQuery: 5 },
  wide: { devices: 1, series: 5000, rows: 1000, devicesPerQuery: 1, seriesPerQuery: 250 },
  table: { devices: 200, series: 10, rows: 10_000, devicesPerQuery: DEVICES_PER_GROUP, seriesPerQuery: 10 },
};

export function workloadOf(name: WorkloadName, rowScale: number, deviceScale: number): Workload {
  const shape = SHAPES[name];
  const scaled = (count: number, scale: number): number => Math.max(1, Math.round(count * scale));
  const [devices, rows] = [scaled(shape.devices, deviceScale), scaled(shape.rows, rowScale)];
  const common = { ...shape, name, devices, rows, points: devices * shape.series * rows };
  return name === 'table'
    ? { ...common, dialect: 'table', database: 'bench', selection: ['--database', 'bench'] }
    : { ...common, dialect: 'tree', database: `root.${name}`, selection: ['-i', `root.${name}.**`] };
}

export function range(length: number): number[] {
  return Array.from({ length }, (_, index) => index);
}

export function groupOf(device: number): string {
  return `g${Math.floor(device / DEVICES_PER_GROUP)}`;
}

export function devicePath({ database }: Workload, device: number): string {
  return `${database}.${groupOf(device)}.d${device}`;
}

export function seriesNames({ series }: Workload): string[] {
  return range(series).map((index) => `s${index}`);
}
