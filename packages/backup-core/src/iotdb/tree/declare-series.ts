import type { ColumnSchema } from '../../model/entity.js';
import type { Server } from '../server.js';
import {
  COMPRESSOR_CODES,
  DEFAULT_COMPRESSOR,
  ENCODING_CODES,
  exactEncoding,
  type NewSeries,
} from './create-series.js';
import type { EncodingProbe } from './lossy-encodings.js';

export interface DeclaredSeries {
  readonly series: NewSeries;
  /** How and why it differs from the source's, if it does. */
  readonly change?: string;
}

/** Declares a series as its source did, unless that would change the values which `probe` saw. */
export function declareSeries(
  server: Server,
  column: ColumnSchema,
  aligned: boolean,
  probe: EncodingProbe | undefined,
): DeclaredSeries {
  const exact = exactEncoding(column.type);
  const { encoding = exact, compressor = DEFAULT_COMPRESSOR, deadband } = column.details ?? {};
  const hasEncoding = encoding === 'CAMEL' ? server.supports('camelEncoding') : Object.hasOwn(ENCODING_CODES, encoding);
  const changes: string[] = [];
  const series = { ...column, encoding, compressor, properties: undefined as Record<string, string> | undefined };
  if (!Object.hasOwn(COMPRESSOR_CODES, compressor)) {
    series.compressor = DEFAULT_COMPRESSOR;
    changes.push(`with ${DEFAULT_COMPRESSOR}, since this server has no ${compressor}`);
  }
  if (!hasEncoding) {
    series.encoding = exact;
    changes.push(`with ${exact}, since this server has no ${encoding}`);
  } else if (probe?.isChanged) {
    series.encoding = exact;
    changes.push(`with ${exact}, since ${encoding} would change their values`);
  }
  if (deadband && (probe?.hasValues || aligned))
    changes.push('without their deadband, which would drop restored points');
  else if (deadband) series.properties = { ...deadband };
  return { series, change: changes.length > 0 ? changes.join(' and ') : undefined };
}
