import { once } from 'node:events';
import { connect, createServer, type AddressInfo, type Socket } from 'node:net';
import { afterThisFile } from './clean-up.js';

/** `up` is from the client to the server. */
export type Direction = 'up' | 'down';

export interface Fault {
  /** `cut` closes the connection; `stall` keeps it open and passes nothing more. */
  readonly kind: 'cut' | 'stall';
  /** Default `down`. */
  readonly direction?: Direction;
  /** Bytes that still pass in that direction, over all connections together. Default 0. */
  readonly afterBytes?: number;
  /** How often it strikes, counting `afterBytes` anew each time. Default 1. */
  readonly times?: number;
  /** Called as it strikes: the moment to kill a process, or to refuse connections. */
  readonly onStrike?: () => void;
}

export interface FaultProxy {
  readonly host: string;
  readonly port: number;
  /** Bytes passed on so far. */
  readonly bytes: Record<Direction, number>;
  /** Faults that have struck so far, refusals included. A test checks this to know that it tested something. */
  readonly strikes: number;
  readonly openConnections: number;
  /** Queues a fault. Each starts counting when the one before it is spent. */
  inject(fault: Fault): void;
  /** Resets the next `count` connections as they arrive. */
  refuse(count?: number): void;
  /** Closes every open connection now. */
  cutAll(): void;
  /** Passes nothing more on any connection, old or new, until `heal`. What is sent meanwhile is lost. */
  stallAll(): void;
  /** Forgets queued faults, and stops refusing and stalling. */
  heal(): void;
  close(): void;
}

/** A TCP proxy on loopback that breaks connections on demand. It is closed at the end of the test file. */
export async function startFaultProxy(server: { host: string; port: number }): Promise<FaultProxy> {
  const clients = new Set<Socket>();
  const bytes = { up: 0, down: 0 };
  let faults: (Fault & { bytesLeft: number; timesLeft: number })[] = [];
  let refusals = 0;
  let strikes = 0;
  let isStalled = false;

  /** The fault that strikes within the next `length` bytes, if any, and how many pass before it. */
  function faultWithin(direction: Direction, length: number): { fault: Fault; passing: number } | undefined {
    const fault = faults.at(0);
    if (fault === undefined || (fault.direction ?? 'down') !== direction) return undefined;
    const passing = fault.bytesLeft;
    fault.bytesLeft -= length;
    if (fault.bytesLeft >= 0) return undefined;
    fault.bytesLeft = fault.afterBytes ?? 0;
    if (--fault.timesLeft === 0) faults.shift();
    return { fault, passing };
  }

  function serve(client: Socket): void {
    client.on('error', () => undefined);
    if (refusals > 0) {
      refusals--;
      strikes++;
      client.resetAndDestroy();
      return;
    }
    const upstream = connect({ host: server.host, port: server.port, noDelay: true }).on('error', () => undefined);
    let struck: Fault | undefined;
    const relay = (from: Socket, to: Socket, direction: Direction) =>
      from.on('data', (chunk: Buffer) => {
        if (struck || isStalled) return;
        const strike = faultWithin(direction, chunk.length);
        const passing = chunk.subarray(0, strike?.passing);
        bytes[direction] += passing.length;
        if (!to.write(passing) && !strike) {
          from.pause();
          to.once('drain', () => from.resume());
        }
        if (!strike) return;
        struck = strike.fault;
        strikes++;
        struck.onStrike?.();
        if (struck.kind === 'cut') for (const socket of [from, to]) socket.destroySoon();
      });
    relay(client, upstream, 'up');
    relay(upstream, client, 'down');
    clients.add(client);
    client.on('close', () => {
      clients.delete(client);
      upstream.resume().destroySoon();
    });
    upstream.on('close', () => {
      if (struck?.kind !== 'stall') client.destroySoon();
    });
  }

  const listener = createServer({ noDelay: true }, serve).listen(0, '127.0.0.1');
  await once(listener, 'listening');
  const proxy: FaultProxy = {
    host: '127.0.0.1',
    port: (listener.address() as AddressInfo).port,
    bytes,
    get strikes() {
      return strikes;
    },
    get openConnections() {
      return clients.size;
    },
    inject(fault) {
      faults.push({ ...fault, bytesLeft: fault.afterBytes ?? 0, timesLeft: fault.times ?? 1 });
    },
    refuse(count = Infinity) {
      refusals = count;
    },
    cutAll() {
      for (const client of clients) client.destroy();
    },
    stallAll() {
      isStalled = true;
    },
    heal() {
      isStalled = false;
      faults = [];
      refusals = 0;
    },
    close() {
      listener.close();
      proxy.cutAll();
    },
  };
  afterThisFile(proxy.close);
  return proxy;
}
