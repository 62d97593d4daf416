import type { Format } from '../format.js';
import { decodeCsv } from './csv-decoder.js';
import { CsvEncoder } from './csv-encoder.js';

/** RFC 4180 in UTF-8. A null is an empty cell, and text is always in quotes. */
export const csvFormat: Format = {
  extension: '.csv',
  catalogFile: 'CATALOG_CSV.CATALOG',
  createEncoder: (settings) => new CsvEncoder(settings),
  decode: decodeCsv,
};
