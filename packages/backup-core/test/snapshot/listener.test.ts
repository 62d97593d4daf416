import { afterEach, beforeEach, expect, test } from '@jest/globals';
import { PipeListener } from '../../src/iotdb/pipe/listener.js';
import { handshakeRequest, pieceRequest, sealRequest } from '../../src/iotdb/pipe/pipe-protocol.js';
import { Connection } from '../../src/iotdb/wire/connection.js';
import { type Field, structOf, thrift } from '../../src/iotdb/wire/thrift.js';

let listener: PipeListener;
let seen: unknown[];

async function peer() {
  const connection = await Connection.open(
    { host: '127.0.0.1', port: listener.port },
    undefined,
    new AbortController().signal,
  );
  return async (request: Field) => structOf(structOf(await connection.call('pipeTransfer', { [-1]: request }))[1])[1];
}

beforeEach(async () => {
  seen = [];
  listener = await PipeListener.open({ host: '127.0.0.1', port: 0 }, () => ({
    piece: async (name, offset, bytes) => (seen.push([name, offset, bytes.length]), name === 'held' ? 99 : undefined),
    seal: async (files) => void seen.push(files),
    abandon: async () => undefined,
  }));
});
afterEach(() => listener.close());

test('passes on the pieces and seals of a peer with the token', async () => {
  const send = await peer();
  expect(await send(handshakeRequest({ password: listener.token }))).toBe(200);
  expect(await send(pieceRequest('a', 7, [Buffer.alloc(1 << 20)]))).toBe(200);
  expect(await send(pieceRequest('held', 0, [Buffer.alloc(1)]))).toBe(1803);
  expect(await send(sealRequest([{ name: 'a', size: 5 }], {}))).toBe(200);
  expect(seen).toEqual([['a', 7, 1 << 20], ['held', 0, 1], [{ name: 'a', size: 5 }]]);
});

test('takes nothing from any other peer, and the job goes on', async () => {
  const piece = pieceRequest('a', 0, [Buffer.alloc(1)]);
  expect(await (await peer())(piece)).toBe(1806);
  expect(await (await peer())(handshakeRequest({ password: 'f'.repeat(listener.token.length) }))).toBe(1806);
  await expect((await peer())(handshakeRequest({ password: 'f'.repeat(20_000) }))).rejects.toMatchObject({
    code: 'CONNECTION',
  });
  const asking = await peer();
  expect(await asking(handshakeRequest({ password: listener.id }))).toBe(200);
  await expect(asking(piece)).rejects.toMatchObject({ code: 'CONNECTION' });
  expect(seen).toEqual([]);
  expect(() => listener.check()).not.toThrow();
});

test('fails the job if the server sends rows in place of files', async () => {
  const send = await peer();
  await send(handshakeRequest({ password: listener.token }));
  await expect(send(thrift.struct({ 2: thrift.i16(3), 3: thrift.bytes('rows') }))).rejects.toBeDefined();
  expect(() => listener.check()).toThrow('a request of type 3');
});
