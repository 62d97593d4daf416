import type { DataType } from '../../model/data-type.js';
import type { ColumnSchema } from '../../model/entity.js';
import { readConfiguration } from '../configuration.js';
import type { Server } from '../server.js';
import { type FloatRules, STOCK_FLOAT_RULES } from '../tree/lossy-encodings.js';

/** The word for each type in the names of the server's settings. */
const SETTING_WORDS: Readonly<Record<DataType, string>> = {
  BOOLEAN: 'boolean',
  INT32: 'int32',
  DATE: 'int32',
  INT64: 'int64',
  TIMESTAMP: 'int64',
  FLOAT: 'float',
  DOUBLE: 'double',
  TEXT: 'text',
  STRING: 'text',
  BLOB: 'text',
};

/** The numbers of decimal places that some series may be rounding to. A trial write narrows them. */
export interface PossiblePlaces {
  candidates: readonly number[];
}

/** How the target encodes values, as far as its settings show. */
export class TargetEncodings {
  /** Of every series that has no `max_point_number`. */
  readonly usualPlaces: PossiblePlaces;
  private readonly spoilsUnusualFloats: boolean;

  private constructor(
    server: Server,
    private readonly configuration: ReadonlyMap<string, string>,
  ) {
    const stated = Number(configuration.get('float_precision'));
    this.usualPlaces = { candidates: Number.isInteger(stated) ? [stated] : placesUpTo(STOCK_FLOAT_RULES.places) };
    this.spoilsUnusualFloats = !server.supports('keepsUnusualFloats');
  }

  static async read(server: Server): Promise<TargetEncodings> {
    return new TargetEncodings(server, await readConfiguration(server));
  }

  get floatRules(): FloatRules {
    return { places: Math.max(0, ...this.usualPlaces.candidates), spoilsUnusualFloats: this.spoilsUnusualFloats };
  }

  /** A TsFile does not say how the times of a series are encoded. The server goes by this setting. */
  get hasUsualTimes(): boolean {
    return (this.configuration.get('time_encoder')?.toUpperCase() ?? 'TS_2DIFF') === 'TS_2DIFF';
  }

  /** A column that the server declares by itself: a table's field, or a series that a write adds to a template. */
  byDefault({ name, type, role }: ColumnSchema): ColumnSchema {
    const setting = (key: string): string | undefined =>
      role ? undefined : this.configuration.get(key)?.toUpperCase();
    const word = SETTING_WORDS[type];
    return {
      name,
      type,
      role,
      details: { encoding: setting(`default_${word}_encoding`), compressor: setting(`${word}_compressor`) },
    };
  }
}

export function placesUpTo(most: number): number[] {
  return Array.from({ length: most + 1 }, (_, places) => places);
}
