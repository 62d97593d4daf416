import { condaProgram } from './conda.js';
import { LOOPBACK, onNewSite } from './site.js';

export interface Valkey {
  readonly host: string;
  readonly port: number;
  /** `redis://host:port` */
  readonly url: string;
  stop(): Promise<void>;
}

/** Starts a throwaway Valkey on loopback. */
export async function startValkey(): Promise<Valkey> {
  const program = await condaProgram('valkey-server', 'valkey-server');
  return onNewSite('valkey', async (site) => {
    const port = site.nextPort();
    const command = [program, '--bind', LOOPBACK, '--port', String(port), '--save', ''];
    const isReady = (log: string): boolean => log.includes('Ready to accept connections');
    await site.daemon({ name: 'valkey', folder: site.folder, command, isReady }).start();
    return { host: LOOPBACK, port, url: `redis://${LOOPBACK}:${port}`, stop: site.clear };
  });
}
