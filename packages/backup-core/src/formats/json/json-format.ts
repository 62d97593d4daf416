import type { Format } from '../format.js';
import { decodeJson } from './json-decoder.js';
import { JsonEncoder } from './json-encoder.js';

/** JSON Lines: one object a row. */
export const jsonFormat: Format = {
  extension: '.jsonl',
  catalogFile: 'CATALOG_JSON.CATALOG',
  createEncoder: (settings) => new JsonEncoder(settings),
  decode: decodeJson,
};
