import { once } from 'node:events';
import { type AddressInfo, connect, createServer } from 'node:net';
import { afterThisFile } from '../support/clean-up.js';

/**
 * A proxy on loopback through which a server gives another cluster id. A server draws its id at random, and
 * `--resume` and `--since` go on only with the cluster that a backup came from.
 */
export async function startClusterIdProxy(server: { host: string; port: number }, ownId: string, shownId: string) {
  const proxy = createServer((client) => {
    const upstream = connect(server.port, server.host);
    client.pipe(upstream);
    // The reply that holds the id is short enough to arrive in one piece, and both ids are of one length.
    upstream.on('data', (bytes: Buffer) => client.write(bytes.toString('latin1').replaceAll(ownId, shownId), 'latin1'));
    upstream.on('close', () => client.end()).on('error', () => client.destroy());
    client.on('error', () => upstream.destroy());
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  afterThisFile(() => void proxy.close());
  return { host: '127.0.0.1', port: (proxy.address() as AddressInfo).port };
}
