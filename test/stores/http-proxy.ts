import { once } from 'node:events';
import { createServer, type IncomingMessage, request, type RequestListener, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { afterThisFile } from '../support/clean-up.js';

interface Address {
  readonly host: string;
  readonly port: number;
}

/** A web server on loopback, until the end of the test file. */
export async function serve(listener: RequestListener): Promise<Address> {
  const server = createServer(listener).listen(0, '127.0.0.1');
  await once(server, 'listening');
  afterThisFile(() => server.close().closeAllConnections());
  return { host: '127.0.0.1', port: (server.address() as AddressInfo).port };
}

/** Passes a request on as it now is, and its answer back. */
export function forward({ host, port }: Address, incoming: IncomingMessage, outgoing: ServerResponse) {
  const { method, url: path, headers } = incoming;
  const upstream = request({ host, port, method, path, headers }, (answer) =>
    answer.pipe(outgoing.writeHead(answer.statusCode ?? 0, answer.headers)),
  );
  incoming.pipe(upstream.on('error', () => outgoing.destroy()));
}

/** Answers with an error as S3 words it, and gives true. */
export function refuse(outgoing: ServerResponse, status: number, code: string, headers = {}) {
  outgoing.writeHead(status, headers).end(`<Error><Code>${code}</Code><Message>refused</Message></Error>`);
  return true;
}
