import { generateKeyPairSync, randomUUID } from 'node:crypto';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { condaProgram } from './conda.js';
import { run } from './run.js';
import { LOOPBACK, onNewSite, type Site, succeeds } from './site.js';

export interface KubernetesApi {
  readonly kubectl: string;
  /** For KUBECONFIG. It names this server alone. */
  readonly config: string;
  stop(): Promise<void>;
}

/** Starts a throwaway API server on loopback. It checks and stores objects, and has no node to run them. */
export async function startKubernetesApi(): Promise<KubernetesApi> {
  const program = await condaProgram('kube-apiserver', 'kubernetes-server');
  const kubectl = await condaProgram('kubectl', 'kubernetes-client');
  return onNewSite('kubernetes', async (site) => {
    const [port, token] = [site.nextPort(), randomUUID()];
    const [key, tokens, config] = ['accounts.key', 'tokens.csv', 'config'].map((name) => join(site.folder, name));
    const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
    await writeFile(key, privateKey.export({ type: 'sec1', format: 'pem' }));
    await writeFile(tokens, `${token},admin,admin,system:masters\n`);
    const cluster = { server: `https://${LOOPBACK}:${port}`, 'certificate-authority': 'apiserver.crt' };
    await writeFile(config, configOf(cluster, token));
    const command = [
      program,
      `--etcd-servers=${await startEtcd(site)}`,
      `--bind-address=${LOOPBACK}`,
      `--advertise-address=${LOOPBACK}`,
      '--endpoint-reconciler-type=none',
      `--secure-port=${port}`,
      `--cert-dir=${site.folder}`,
      `--token-auth-file=${tokens}`,
      '--service-account-issuer=tests',
      `--service-account-key-file=${key}`,
      `--service-account-signing-key-file=${key}`,
    ];
    const isReady = (): Promise<boolean> =>
      run(kubectl, ['--kubeconfig', config, '--cache-dir', site.folder, 'get', 'namespace', 'default']).then(
        () => true,
        () => false,
      );
    await site.daemon({ name: 'kube-apiserver', folder: site.folder, command, isReady }).start();
    return { kubectl, config, stop: site.clear };
  });
}

/** Gives its URL. */
async function startEtcd(site: Site): Promise<string> {
  const [clients, peers] = [site.nextPort(), site.nextPort()].map((port) => `http://${LOOPBACK}:${port}`);
  const command = [
    await condaProgram('etcd', 'etcd'),
    `--listen-client-urls=${clients}`,
    `--advertise-client-urls=${clients}`,
    `--listen-peer-urls=${peers}`,
    `--initial-advertise-peer-urls=${peers}`,
    `--initial-cluster=default=${peers}`,
  ];
  const isReady = (): Promise<boolean> => succeeds(`${clients}/health`, 'GET');
  await site.daemon({ name: 'etcd', folder: site.folder, command, isReady }).start();
  return clients;
}

function configOf(cluster: Readonly<Record<string, string>>, token: string): string {
  const name = 'tests';
  return JSON.stringify({
    clusters: [{ name, cluster }],
    users: [{ name, user: { token } }],
    contexts: [{ name, context: { cluster: name, user: name } }],
    'current-context': name,
  });
}
