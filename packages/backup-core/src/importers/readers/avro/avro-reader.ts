import { DESCRIPTION_KEY } from '../../../formats/file-description.js';
import { type CellRun, runAnnouncing } from '../../rows/cell-run.js';
import { crc32, inflateRawSync } from 'node:zlib';
import { snappyCodec } from '../../../codecs/codecs.js';
import { measureSnappy } from '../../../codecs/lz-streams.js';
import { loadZstd } from '../../../codecs/zstd.js';
import { damaged } from '../../../util/errors.js';
import { LIMITS } from '../../../util/limits.js';
import { avroFieldNames } from '../../../formats/avro/avro-schema.js';
import { AvroRuns } from './avro-runs.js';
import { fieldsOf, parseSchema } from './avro-types.js';
import { AvroValues } from './avro-values.js';
import { ByteStream } from '../../rows/byte-stream.js';
import type { InputFile, ReadSettings, RowReader } from '../../rows/rows.js';
import { TypedRows, withTypedErrors } from '../../rows/typed-rows.js';

const MAGIC = 'Obj\x01';
const SYNC_BYTES = 16;

/** Opens an Avro object container file. */
export function openAvro(file: InputFile, settings: ReadSettings): RowReader {
  return { runs: () => withTypedErrors('Avro', runsOf(file, settings)) };
}

async function* runsOf(file: InputFile, settings: ReadSettings): AsyncGenerator<CellRun> {
  const input = new ByteStream(file.chunks());
  try {
    const meta = await readMeta(input);
    const sync = await input.take(SYNC_BYTES);
    const unpack = await unpackerFor(meta.get('avro.codec') ?? 'null');
    const type = parseSchema(meta.get('avro.schema') ?? '');
    const fields = fieldsOf(type);
    const typed = new TypedRows(
      { name: file.name, fields, description: meta.get(DESCRIPTION_KEY), ourNames: avroFieldNames },
      settings,
    );
    const values = new AvroValues(typed.isOurs);
    const runs = fields && new AvroRuns(type, values, typed);
    yield runAnnouncing(typed.described);
    while (!(await input.isAtEnd())) {
      const count = await readCount(input);
      const block = await input.take(await readCount(input));
      if (!sync.equals(await input.take(SYNC_BYTES))) throw new Error('a block lacks its sync marker');
      values.beginBlock(unpack(block), count);
      yield* runs ? runs.add(count) : typed.runsOfRecords(values.records(type, count));
      values.endBlock();
    }
    if (runs) yield* runs.finish();
  } finally {
    await input.close();
  }
}

async function readCount(input: ByteStream): Promise<number> {
  let zigzag = 0;
  for (let shift = 0; shift < 49; shift += 7) {
    const [byte] = await input.take(1);
    zigzag += (byte & 0x7f) * 2 ** shift;
    if (byte < 0x80) return zigzag % 2 === 0 ? zigzag / 2 : -(zigzag + 1) / 2;
  }
  throw new Error('a count is out of range');
}

async function readMeta(input: ByteStream): Promise<Map<string, string>> {
  if ((await input.take(MAGIC.length)).toString('latin1') !== MAGIC) throw new Error('it does not start as Avro does');
  const text = async (): Promise<string> => (await input.take(await readCount(input))).toString();
  const meta = new Map<string, string>();
  for (let count = await readCount(input); count !== 0; count = await readCount(input)) {
    if (count < 0) await readCount(input);
    for (let left = Math.abs(count); left > 0; left--) meta.set(await text(), await text());
  }
  return meta;
}

async function unpackerFor(codec: string): Promise<(block: Buffer) => Buffer> {
  switch (codec) {
    case 'null':
      return (block) => block;
    case 'deflate':
      return (block) => inflateRawSync(block, { maxOutputLength: LIMITS.blockBytes });
    case 'zstandard': {
      const unpack = await loadZstd();
      return (block) => unpack(block, LIMITS.blockBytes);
    }
    case 'snappy': {
      const unpack = await snappyCodec.loadUnpack();
      return (block) => {
        const packed = block.subarray(0, -4);
        const plain = unpack(packed, measureSnappy(packed) ?? 0);
        if (crc32(plain) !== block.readUInt32BE(packed.length)) throw new Error('a block fails its checksum');
        return plain;
      };
    }
    default:
      throw damaged(
        `the Avro codec ${codec.slice(0, 40)} is not supported`,
        'Write the file with deflate, snappy or zstandard.',
      );
  }
}
