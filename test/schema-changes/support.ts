import { once } from 'node:events';
import { type AddressInfo, connect, createServer } from 'node:net';
import { loginOf } from '../resilience/support.js';
import { afterThisFile } from '../support/clean-up.js';
import type { Login } from '../support/servers.js';

/** Is given each request as text, which waits for it. It may return another text of the same length. */
export type Intercept = (request: string) => Promise<unknown> | unknown;

export async function intercepting(server: Login, intercept: Intercept): Promise<Login> {
  const listener = createServer({ noDelay: true }, async (client) => {
    const upstream = connect({ host: server.host, port: server.port, noDelay: true });
    for (const socket of [client, upstream]) socket.on('error', () => undefined);
    upstream.pipe(client);
    try {
      for await (const chunk of client) {
        const changed = await intercept(chunk.toString('latin1'));
        upstream.write(typeof changed === 'string' ? Buffer.from(changed, 'latin1') : chunk);
      }
    } catch {
      client.destroy();
    }
    upstream.destroy();
  }).listen(0, '127.0.0.1');
  afterThisFile(() => void listener.close());
  await once(listener, 'listening');
  return loginOf({ host: '127.0.0.1', port: (listener.address() as AddressInfo).port });
}

/** A way to the server on which `act` runs, once, just before the first request that matches. */
export function actingBefore(server: Login, request: RegExp, act: () => Promise<unknown>): Promise<Login> {
  let acted: Promise<unknown> | undefined;
  return intercepting(server, async (text) => {
    if (request.test(text)) await (acted ??= act());
  });
}

/** A way to the server on which a job can be kept at a chosen request, for as long as a test needs. */
export async function withGate(server: Login) {
  let waitAtGate: Intercept = () => undefined;
  const login = await intercepting(server, (request) => waitAtGate(request));
  /** Holds back each request that matches until `open` is called. `reached` gives the first. */
  const close = (matches: (request: string) => boolean) => {
    let open!: () => void;
    const opened = new Promise<void>((resolve) => (open = resolve));
    const reached = new Promise<string>((resolve) => {
      waitAtGate = (request) => {
        if (!matches(request)) return undefined;
        resolve(request);
        return opened;
      };
    });
    return { reached, open };
  };
  return { login, close };
}
