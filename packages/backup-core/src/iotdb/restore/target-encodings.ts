import type { DataType } from '../../model/data-type.js';
import type { ColumnSchema } from '../../model/entity.js';
import { readConfiguration } from '../configuration.js';
import type { Server } from '../server.js';
import { type FloatRules, STOCK_FLOAT_RULES } from '../tree/lossy-encodings.js';

/** The types whose default encoding can be set to one that changes values, and the setting that each goes by. */
const DEFAULT_ENCODINGS: Readonly<Partial<Record<DataType, string>>> = {
  INT32: 'default_int32_encoding',
  DATE: 'default_int32_encoding',
  INT64: 'default_int64_encoding',
  TIMESTAMP: 'default_int64_encoding',
  FLOAT: 'default_float_encoding',
  DOUBLE: 'default_double_encoding',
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

  /** A column that the server declares by itself: a table's field, or a series that a write adds to a template. */
  byDefault({ name, type, role }: ColumnSchema): ColumnSchema {
    const setting = role ? undefined : DEFAULT_ENCODINGS[type];
    const encoding = setting === undefined ? undefined : this.configuration.get(setting)?.toUpperCase();
    return { name, type, role, details: { encoding } };
  }
}

export function placesUpTo(most: number): number[] {
  return Array.from({ length: most + 1 }, (_, places) => places);
}
