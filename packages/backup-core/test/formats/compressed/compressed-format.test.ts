import { gzipFormat, lz4Format, snappyFormat } from '../../../src/formats/compressed/compressed-format.js';
import { describeFormat } from '../conformance.js';

describeFormat('GZIP', gzipFormat);
describeFormat('SNAPPY', snappyFormat);
describeFormat('LZ4', lz4Format);
