import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';
import { FrameReader } from '../../packages/backup-core/src/iotdb/wire/frames.js';
import { decodeMessage, encodeMessage, type Field, MESSAGE } from '../../packages/backup-core/src/iotdb/wire/thrift.js';
import { afterThisFile } from '../support/clean-up.js';
import type { Login } from '../support/servers.js';
import { loginOf } from './support.js';

/** An answer to give in the server's place, `cut` to break every connection, or undefined to pass the call on. */
export type Meddle = (name: string, call: Buffer) => Field | 'cut' | undefined;

export async function meddlingProxy(server: Login, meddle: Meddle): Promise<Login> {
  const sockets = new Set<Socket>();
  const cut = () => sockets.forEach((socket) => socket.destroy());
  const listener = createServer({ noDelay: true }, (client) => {
    const upstream = connect({ host: server.host, port: server.port, noDelay: true });
    for (const socket of [client, upstream]) sockets.add(socket.on('error', () => undefined));
    upstream.pipe(client).on('close', () => upstream.destroy());
    const frames = new FrameReader(1 << 28);
    client.on('data', (chunk: Buffer) => {
      for (const frame of frames.push(chunk)) {
        const { name, sequence } = decodeMessage(frame);
        const answer = meddle(name, frame);
        const length = Buffer.alloc(4);
        length.writeUInt32BE(frame.length);
        if (answer === 'cut') cut();
        else if (answer) client.write(Buffer.concat(encodeMessage(MESSAGE.reply, name, sequence, { 0: answer })));
        else upstream.write(Buffer.concat([length, frame]));
      }
    });
  }).listen(0, '127.0.0.1');
  afterThisFile(() => void listener.close());
  await once(listener, 'listening');
  return loginOf({ host: '127.0.0.1', port: (listener.address() as AddressInfo).port });
}
