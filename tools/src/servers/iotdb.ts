import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Daemon, DaemonSpec } from './daemon.js';
import { QUICK_JVM_FLAGS } from './jvm.js';
import { mavenClasspath } from './maven.js';
import { LOOPBACK, onNewSite, type Site } from './site.js';

export type IotdbVersion = '2.0.12' | '2.0.1-beta';
type Properties = Readonly<Record<string, string | number | boolean>>;

export interface IotdbOptions {
  /** Default 2.0.12. */
  readonly version?: IotdbVersion;
  /** Lines of `iotdb-system.properties`, such as `{ timestamp_precision: 'ns' }`. */
  readonly properties?: Properties;
  /** Of each DataNode, as `-Xmx` takes it. Default `2g`. */
  readonly heap?: string;
  /** Default 1. */
  readonly dataNodes?: number;
  /** Copies of each data and schema region. Default 1. */
  readonly replicas?: number;
  /** `quick` (the default) starts fast and idles cheaply; `ordinary` has the JVM's defaults, for measurements. */
  readonly jvm?: 'quick' | 'ordinary';
  /** More flags for each DataNode's JVM. */
  readonly jvmFlags?: readonly string[];
}

export interface Login {
  readonly host: string;
  readonly port: number;
  readonly user: string;
  readonly password: string;
}

export type DataNode = Daemon & Login & { readonly folder: string };

/** A running IoTDB. Its own address is that of the first DataNode. */
export interface Iotdb extends Login {
  readonly configNode: Daemon;
  readonly nodes: readonly DataNode[];
  /** Asks every process to end. The data stays. */
  shutDown(): Promise<void>;
  /** `kill -9` on every process. The data stays. */
  kill(): Promise<void>;
  /** Shuts down what is running, and starts everything on the same data and ports. */
  restart(): Promise<void>;
  /** Ends it for good and removes its data. */
  stop(): Promise<void>;
}

export const DEFAULT_ACCOUNT = { user: 'root', password: 'root' } as const;

/** IoTDB reaches into these packages of the JDK. */
export const IOTDB_JVM_FLAGS: readonly string[] = [
  ...['java.io', 'java.lang', 'java.net', 'java.nio', 'java.util', 'java.util.concurrent', 'sun.nio.ch'].map(
    (name) => `--add-opens=java.base/${name}=ALL-UNNAMED`,
  ),
  '-Dfile.encoding=UTF-8',
];

const ROLES = {
  confignode: { mainClass: 'org.apache.iotdb.confignode.service.ConfigNode', propertyPrefix: 'CONFIGNODE' },
  datanode: { mainClass: 'org.apache.iotdb.db.service.DataNode', propertyPrefix: 'IOTDB' },
} as const;

const LOGBACK_XML = `<configuration>
  <appender name="console" class="ch.qos.logback.core.ConsoleAppender">
    <encoder><pattern>%date{HH:mm:ss.SSS} %level %logger{0}: %.-1000message%n</pattern></encoder>
  </appender>
  <root level="INFO"><appender-ref ref="console"/></root>
</configuration>
`;

/** A value for `java -cp` that holds the server, the official CLI and its export and import tools. */
export function iotdbClasspath(version: IotdbVersion = '2.0.12'): Promise<string> {
  const artifacts = ['server', 'confignode', 'cli'].map((part) => `org.apache.iotdb:iotdb-${part}:${version}`);
  return mavenClasspath(join('iotdb-jars', version), artifacts);
}

/** Starts a throwaway IoTDB on loopback: one ConfigNode and its DataNodes. */
export async function startIotdb(options: IotdbOptions = {}): Promise<Iotdb> {
  const classpath = await iotdbClasspath(options.version);
  return onNewSite('iotdb', async (site) => {
    const { configNode, nodes } = await layOut(site, classpath, options);
    const start = async (): Promise<void> => {
      await configNode.start();
      await Promise.all(nodes.map((node) => node.start()));
    };
    const shutDown = async (): Promise<void> => {
      await Promise.all(nodes.map((node) => node.shutDown()));
      await configNode.shutDown();
    };
    await start();
    return {
      host: LOOPBACK,
      port: nodes[0].port,
      ...DEFAULT_ACCOUNT,
      configNode,
      nodes,
      shutDown,
      async kill() {
        await Promise.all([...nodes, configNode].map((daemon) => daemon.kill()));
      },
      async restart() {
        await shutDown();
        await start();
      },
      stop: site.clear,
    };
  });
}

async function layOut(
  site: Site,
  classpath: string,
  options: IotdbOptions,
): Promise<Pick<Iotdb, 'configNode' | 'nodes'>> {
  const { heap = '2g', dataNodes = 1, replicas = 1, jvm = 'quick', jvmFlags = [] } = options;
  const java = ['java', ...IOTDB_JVM_FLAGS, ...(jvm === 'quick' ? QUICK_JVM_FLAGS : []), '-cp', classpath];
  const seedPort = site.nextPort();
  const common: Properties = {
    cluster_name: `throwaway${seedPort}`,
    cn_seed_config_node: `${LOOPBACK}:${seedPort}`,
    dn_seed_config_node: `${LOOPBACK}:${seedPort}`,
    cn_internal_address: LOOPBACK,
    cn_internal_port: seedPort,
    cn_consensus_port: site.nextPort(),
    schema_replication_factor: replicas,
    data_replication_factor: replicas,
    // By default a disk that is 95% full makes the server read-only, however many gigabytes are left.
    disk_space_warning_threshold: 0.001,
    ...options.properties,
  };
  const configNode = site.daemon({
    ...(await prepareNode('confignode', join(site.folder, 'config'), [...java, '-Xmx512m'], common)),
    isReady: (log) => /successfully (re)?started and joined/.test(log),
  });
  const nodes: DataNode[] = [];
  for (let index = 0; index < dataNodes; index++) {
    const folder = join(site.folder, `data${index}`);
    const port = site.nextPort();
    const spec = await prepareNode('datanode', folder, [...java, `-Xmx${heap}`, ...jvmFlags], {
      dn_rpc_address: LOOPBACK,
      dn_rpc_port: port,
      dn_internal_address: LOOPBACK,
      dn_internal_port: site.nextPort(),
      dn_mpp_data_exchange_port: site.nextPort(),
      dn_schema_region_consensus_port: site.nextPort(),
      dn_data_region_consensus_port: site.nextPort(),
      ...common,
    });
    const daemon = site.daemon({
      ...spec,
      isReady: async (log) => log.includes('Congratulations') && (await countsAsRunning(configNode, folder)),
    });
    nodes.push(Object.assign(daemon, { host: LOOPBACK, port, ...DEFAULT_ACCOUNT, folder }));
  }
  return { configNode, nodes };
}

/** A DataNode calls itself ready a heartbeat or two before the ConfigNode lists it as running. */
async function countsAsRunning(configNode: Daemon, dataNodeFolder: string): Promise<boolean> {
  const identity = await readFile(join(dataNodeFolder, 'data', 'datanode', 'system', 'system.properties'), 'utf8');
  const id = /^data_node_id=(\d+)/m.exec(identity)?.[1];
  const log = await readFile(configNode.logFile, 'utf8');
  const changes = [...log.matchAll(/nodeId\{(\d+)\}: .*-> NodeStatistics\{status=(\w+)/g)];
  return changes.findLast((change) => change[1] === id)?.[2] === 'Running';
}

async function prepareNode(
  role: keyof typeof ROLES,
  folder: string,
  java: readonly string[],
  properties: Properties,
): Promise<Omit<DaemonSpec, 'isReady'>> {
  const { mainClass, propertyPrefix } = ROLES[role];
  const conf = join(folder, 'conf');
  await mkdir(conf, { recursive: true });
  const lines = Object.entries(properties).map(([key, value]) => `${key}=${value}\n`);
  await writeFile(join(conf, 'iotdb-system.properties'), lines.join(''));
  await writeFile(join(conf, 'logback.xml'), LOGBACK_XML);
  const paths = [
    `-Dlogback.configurationFile=${join(conf, 'logback.xml')}`,
    `-Djava.io.tmpdir=${folder}`,
    `-D${propertyPrefix}_DATA_HOME=${folder}`,
    ...[propertyPrefix, 'TSFILE'].flatMap((prefix) => [`-D${prefix}_HOME=${folder}`, `-D${prefix}_CONF=${conf}`]),
  ];
  return { name: role, folder, command: [...java, ...paths, mainClass, '-s'] };
}
