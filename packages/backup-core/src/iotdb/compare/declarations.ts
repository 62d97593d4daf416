import { isDeepStrictEqual } from 'node:util';
import type { Batch } from '../../model/batch.js';
import { describeType } from '../../model/describe.js';
import type { ColumnSchema, Device, Entity, SeriesDetails } from '../../model/entity.js';
import { seriesPath } from '../../model/path.js';
import type { Server } from '../server.js';
import { exactEncoding } from '../tree/create-series.js';
import { declareSeries } from '../tree/declare-series.js';
import { EncodingProbe, type FloatRules, mayBeLossy } from '../tree/lossy-encodings.js';
import type { DifferenceReport } from './report.js';
import { NOT_ON_SERVER, quoted, unlike } from './wording.js';

/** The series and columns that the server lacks, or has with another type or role. */
export function columnDifferences(entity: Entity, other: Entity | undefined): string[] {
  if (!other) return [NOT_ON_SERVER];
  const held = new Map(other.columns.map((column) => [column.name, column]));
  return entity.columns.flatMap((column) => {
    const found = held.get(column.name);
    return found
      ? unlike(column.name, describeType(column), describeType(found))
      : `${column.name} is not on the server`;
  });
}

/** Compares how the series of a device are declared. Whether import would have changed one depends on its values. */
export class DeclarationComparison {
  private readonly series: (readonly [own: ColumnSchema, other: ColumnSchema])[] = [];
  private readonly probes: Map<string, EncodingProbe> = new Map();

  /**
   * Unless `seesAllValues`, the restore may have had values that this comparison does not. How `keptSeries` are declared
   * was not up to it.
   */
  constructor(
    private readonly server: Server,
    private readonly device: Device,
    private readonly other: Device,
    floatRules: FloatRules,
    private readonly seesAllValues: boolean,
    private readonly keptSeries?: ReadonlySet<string>,
  ) {
    const held = new Map(other.columns.map((column) => [column.name, column]));
    for (const column of device.columns) {
      const found = held.get(column.name);
      if (!column.details || found?.type !== column.type) continue;
      this.series.push([column, found]);
      if (mayBeLossy(column) && storageDifferences(column, column.details, found).length > 0)
        this.probes.set(column.name, new EncodingProbe(column, floatRules));
    }
  }

  watch({ entity, columns }: Batch): void {
    if (this.probes.size === 0) return;
    entity.columns.forEach(({ name }, index) => this.probes.get(name)?.watch(columns[index]));
  }

  /** Once all the values have been watched. */
  differences(report: DifferenceReport): string[] {
    const { device, other } = this;
    if (this.series.length === 0) return [];
    const alignment = ({ aligned }: Device): string => (aligned ? 'aligned' : 'not aligned');
    return [
      ...(device.aligned === other.aligned
        ? []
        : [`it is ${alignment(device)}, but on the server ${alignment(other)}`]),
      ...(device.template === undefined ? [] : unlike('its template', device.template, other.template)),
      ...this.series.flatMap(([own, found]) => this.ofSeries(own, found, report)),
    ];
  }

  private ofSeries(own: ColumnSchema, found: ColumnSchema, report: DifferenceReport): string[] {
    const differences = [...this.ofStorage(own, found, report), ...labelDifferences(own, found)];
    if (differences.length === 0 || !this.keptSeries?.has(own.name)) return differences;
    const remark = "series keep the target's own encoding, compressor, deadband, alias, tags or attributes";
    report.remark(remark, seriesPath(this.device.name, own.name));
    return [];
  }

  private ofStorage(own: ColumnSchema, found: ColumnSchema, report: DifferenceReport): string[] {
    const differences = storageDifferences(own, own.details ?? {}, found);
    if (differences.length === 0) return [];
    const isRestored = (details: SeriesDetails): boolean => storageDifferences(own, details, found).length === 0;
    if (!this.restoredForms(own).some(isRestored)) return differences;
    const remark = 'series have the encoding, compressor or deadband that import gives them to keep their values';
    report.remark(remark, seriesPath(this.device.name, own.name));
    return [];
  }

  /** How import may have declared a series. */
  private restoredForms(own: ColumnSchema): SeriesDetails[] {
    const { series } = declareSeries(this.server, own, this.device.aligned, this.probes.get(own.name));
    const { encoding, compressor } = series;
    const restored = {
      encoding,
      compressor,
      deadband: series.properties?.deadband ? own.details?.deadband : undefined,
    };
    if (this.seesAllValues || !mayBeLossy(own)) return [restored];
    return [restored, { encoding, compressor }, { encoding: exactEncoding(own.type), compressor }];
  }
}

/** Encoding, compressor and deadband. */
export function storageDifferences(
  { name }: ColumnSchema,
  own: SeriesDetails,
  { details = {} }: ColumnSchema,
): string[] {
  const spell = ({ deadband }: SeriesDetails): string | undefined => deadband && JSON.stringify(deadband);
  return [
    ...(own.encoding === undefined ? [] : unlike(`the encoding of ${name}`, own.encoding, details.encoding)),
    ...(own.compressor === undefined ? [] : unlike(`the compressor of ${name}`, own.compressor, details.compressor)),
    ...(isDeepStrictEqual(own.deadband, details.deadband)
      ? []
      : unlike(`the deadband of ${name}`, spell(own), spell(details))),
  ];
}

/** An alias, tag or attribute that only the server has was made since. */
function labelDifferences({ name, details: own = {} }: ColumnSchema, { details = {} }: ColumnSchema): string[] {
  const ofKind = (kind: string, labels: SeriesDetails['tags'] = {}, held: SeriesDetails['tags'] = {}): string[] =>
    Object.entries(labels).flatMap(([key, value]) =>
      unlike(`the ${kind} ${key} of ${name}`, quoted(value), quoted(Object.hasOwn(held, key) ? held[key] : undefined)),
    );
  return [
    ...(own.alias === undefined ? [] : unlike(`the alias of ${name}`, own.alias, details.alias)),
    ...ofKind('tag', own.tags, details.tags),
    ...ofKind('attribute', own.attributes, details.attributes),
  ];
}
