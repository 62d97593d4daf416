import { afterEach, expect, test } from '@jest/globals';
import { once } from 'node:events';
import { type AddressInfo, createServer, type Socket } from 'node:net';
import { Server } from '../../../src/iotdb/server.js';
import { BINARY_PROTOCOL } from '../../../src/iotdb/wire/binary-protocol.js';
import { COMPACT_PROTOCOL } from '../../../src/iotdb/wire/compact-protocol.js';
import { FrameReader } from '../../../src/iotdb/wire/frames.js';
import { decodeMessage, encodeMessage, type Field, MESSAGE, thrift } from '../../../src/iotdb/wire/thrift.js';

const closers: (() => void)[] = [];
afterEach(() => closers.splice(0).forEach((close) => close()));

/** Connects to a peer that does this with whatever it receives. */
async function connectTo(onData: (socket: Socket, chunk: Buffer) => void) {
  const peer = createServer((socket) => {
    closers.push(() => socket.destroy());
    socket.on('error', () => undefined).on('data', (chunk: Buffer) => onData(socket, chunk));
  }).listen(0, '127.0.0.1');
  closers.push(() => peer.close());
  await once(peer, 'listening');
  const endpoints = [{ host: '127.0.0.1', port: (peer.address() as AddressInfo).port }];
  return Server.connect({ endpoints, user: 'root', password: 'root', patienceMs: 0 }, new AbortController().signal);
}

function answering(answers: Record<string, Field>) {
  const frames = new FrameReader(1 << 20);
  return (socket: Socket, chunk: Buffer) => {
    for (const { name, sequence } of frames.push(chunk).map(decodeMessage))
      socket.write(Buffer.concat(encodeMessage(MESSAGE.reply, name, sequence, { 0: answers[name] })));
  };
}

const OK = thrift.struct({ 1: thrift.i32(200) });
const loginTo = (version: string) => ({
  getProperties: thrift.struct({ 1: thrift.bytes(version), 3: thrift.bytes('ms') }),
  openSession: thrift.struct({ 1: OK, 3: thrift.i64(1n) }),
  requestStatementId: thrift.i64(1n),
});

test.each([
  ['speaks HTTP', Buffer.from('HTTP/1.1 400 Bad Request\r\n\r\n')],
  ['sends a TLS alert', Buffer.from('15030300020250', 'hex')],
  ['claims a frame of 4 GB', Buffer.from('ffffffff', 'hex')],
  ['frames something else', Buffer.from('00000004deadbeef', 'hex')],
  ['answers another question', Buffer.concat(encodeMessage(MESSAGE.reply, 'other', 99, {}))],
])('a peer that %s is refused, with a hint', async (_, bytes) => {
  await expect(connectTo((socket) => socket.write(bytes))).rejects.toMatchObject({
    code: 'CONNECTION',
    message: expect.stringContaining("not one of IoTDB's"),
    hint: expect.stringContaining('RPC port'),
  });
});

test('a port that speaks HTTP is named as one', async () => {
  await expect(connectTo((socket) => socket.write('HTTP/1.1 400 Bad Request\r\n\r\n'))).rejects.toThrow(
    /^127\.0\.0\.1:\d+: .*it is HTTP/,
  );
});

test('a protocol is found out once and before any login, and anew when the server has changed it', async () => {
  const answers: Record<string, Field> = { ...loginTo('2.0.12'), executeStatementV2: thrift.struct({ 1: OK }) };
  const frames = new FrameReader(1 << 20);
  const refused: string[] = [];
  let spoken = BINARY_PROTOCOL;
  const { settings, signal } = await connectTo((socket, chunk) => {
    for (const { name, sequence, protocol } of frames.push(chunk).map(decodeMessage)) {
      if (protocol === spoken) {
        socket.write(Buffer.concat(encodeMessage(MESSAGE.reply, name, sequence, { 0: answers[name] }, spoken)));
      } else {
        refused.push(name);
        socket.end();
      }
    }
  });
  expect(refused).toEqual([]);
  for (spoken of [COMPACT_PROTOCOL, BINARY_PROTOCOL]) {
    for (let job = 0; job < 3; job++) await (await Server.connect(settings, signal)).execute('flush', 'table');
    expect(refused.splice(0)).toEqual(['getProperties']);
  }
});

test('a peer that hangs up is a fault of the connection', async () => {
  await expect(connectTo((socket) => socket.end())).rejects.toMatchObject({ code: 'CONNECTION' });
});

test.each(['0.13.4', '1.1.2'])('IoTDB %s is named as too old', async (version) => {
  await expect(connectTo(answering(loginTo(version)))).rejects.toMatchObject({
    code: 'USAGE',
    message: expect.stringContaining(`is IoTDB ${version}, and this tool needs 1.2 or later`),
  });
});

test.each([
  ['numbers for pages', thrift.i32List([1])],
  ['a page without the column', thrift.bytesList([Buffer.from('000000000000000102000000000000000001', 'hex')])],
])('a result with %s is refused', async (_, pages) => {
  const executeStatementV2 = thrift.struct({ 1: OK, 3: thrift.bytesList(['id']), 13: pages });
  await expect(connectTo(answering({ ...loginTo('2.0.12'), executeStatementV2 }))).rejects.toThrow(
    /not one of IoTDB's/,
  );
});
