import { mkdir, writeFile } from 'node:fs/promises';
import { delimiter, join } from 'node:path';
import { QUICK_JVM_FLAGS } from './jvm.js';
import { mavenClasspath } from './maven.js';
import { run } from './run.js';
import { LOOPBACK, onNewSite, succeeds } from './site.js';

export interface Hdfs {
  readonly host: string;
  /** The NameNode's HTTP port. */
  readonly port: number;
  /** The HTTP port to which the NameNode redirects reads and writes. */
  readonly dataPort: number;
  /** May write anywhere. */
  readonly user: string;
  /** `webhdfs://user@host:port`, to which a path is added. */
  readonly url: string;
  /** The same through HttpFS, the gateway that stands before a cluster. */
  readonly gatewayUrl: string;
  /** The same as `swebhdfs://`, through the NameNode's HTTPS port. */
  readonly secureUrl: string;
  /** The PEM file of the certificate that the NameNode and the DataNode show. */
  readonly certificate: string;
  stop(): Promise<void>;
}

const ARTIFACTS = [
  'org.apache.hadoop:hadoop-minicluster:3.4.1',
  'org.apache.hadoop:hadoop-hdfs-httpfs:3.4.1',
  // The mini cluster needs these without declaring them, and fails on the jackson-core that Maven would pick.
  'junit:junit:4.13.2',
  'org.mockito:mockito-core:2.28.2',
  'com.fasterxml.jackson.core:jackson-core:2.12.7',
];
const SUPERUSER = 'hdfs';
const READY = 'the cluster is ready';
const KEY_PASSWORD = 'throwaway';

const LAUNCHER = `import org.apache.hadoop.hdfs.*;

public class Launcher {
  public static void main(String[] args) throws Exception {
    var settings = new HdfsConfiguration();
    for (int i = 2; i < args.length; i += 2) settings.set(args[i], args[i + 1]);
    var builder = new MiniDFSCluster.Builder(settings, new java.io.File("storage").getAbsoluteFile());
    builder.nameNodePort(Integer.parseInt(args[0])).nameNodeHttpPort(Integer.parseInt(args[1]));
    builder.checkDataNodeAddrConfig(true).checkDataNodeHostConfig(true).build().waitClusterUp();
    System.out.println("${READY}");
    org.apache.hadoop.fs.http.server.HttpFSServerWebServer.main(new String[0]);
  }
}
`;

type Properties = Readonly<Record<string, string | number>>;

/** Starts Hadoop's mini cluster on loopback: a NameNode, a DataNode and HttpFS in one JVM. */
export async function startHdfs(properties: Properties = {}): Promise<Hdfs> {
  const jars = await mavenClasspath(join('iotdb-backup', 'hadoop-httpfs-3.4.1'), ARTIFACTS);
  return onNewSite('hdfs', async (site) => {
    const { folder } = site;
    const [rpcPort, port, dataPort] = [site.nextPort(), site.nextPort(), site.nextPort()];
    const [securePort, gatewayPort] = [site.nextPort(), site.nextPort()];
    const settings = Object.entries({
      'dfs.datanode.hostname': LOOPBACK,
      'dfs.datanode.address': `${LOOPBACK}:${site.nextPort()}`,
      'dfs.datanode.ipc.address': `${LOOPBACK}:${site.nextPort()}`,
      'dfs.datanode.http.address': `${LOOPBACK}:${dataPort}`,
      'dfs.datanode.http.internal-proxy.port': site.nextPort(),
      'dfs.http.policy': 'HTTP_AND_HTTPS',
      'dfs.namenode.https-address': `${LOOPBACK}:${securePort}`,
      'dfs.datanode.https.address': `${LOOPBACK}:${site.nextPort()}`,
      ...properties,
    });
    const conf = join(folder, 'conf');
    await mkdir(conf);
    const certificate = await makeCertificate(conf);
    await writeSettings(join(conf, 'core-site.xml'), { 'fs.defaultFS': `hdfs://${LOOPBACK}:${rpcPort}` });
    await writeSettings(join(conf, 'hdfs-site.xml'), { 'dfs.replication': 1, ...properties });
    await writeSettings(join(conf, 'httpfs-site.xml'), {
      'httpfs.http.hostname': LOOPBACK,
      'httpfs.http.port': gatewayPort,
      // HttpFS acts for whoever calls it. In one JVM, its rules for that replace those of the NameNode.
      [`httpfs.proxyuser.${SUPERUSER}.hosts`]: '*',
      [`httpfs.proxyuser.${SUPERUSER}.users`]: '*',
    });
    // Seconds for which the servers' figures are cached.
    await writeFile(join(conf, 'hadoop-metrics2.properties'), '*.period=1\n');
    await writeFile(join(conf, 'httpfs-signature.secret'), KEY_PASSWORD);
    await writeFile(join(folder, 'Launcher.java'), LAUNCHER);
    const java = [
      'java',
      ...QUICK_JVM_FLAGS,
      '-Xmx768m',
      `-DHADOOP_USER_NAME=${SUPERUSER}`,
      `-Djava.io.tmpdir=${folder}`,
      `-Dhttpfs.config.dir=${conf}`,
      ...['home', 'log', 'temp'].map((kind) => `-Dhttpfs.${kind}.dir=${folder}`),
      ...['-cp', [conf, jars].join(delimiter)],
    ];
    const command = [...java, 'Launcher.java', rpcPort, port, ...settings.flat()].map(String);
    const isReady = async (log: string): Promise<boolean> => log.includes(READY) && (await answers(gatewayPort));
    await site.daemon({ name: 'hdfs', folder, command, isReady }).start();
    const address = `${SUPERUSER}@${LOOPBACK}`;
    return {
      host: LOOPBACK,
      port,
      dataPort,
      user: SUPERUSER,
      url: `webhdfs://${address}:${port}`,
      gatewayUrl: `webhdfs://${address}:${gatewayPort}`,
      secureUrl: `swebhdfs://${address}:${securePort}`,
      certificate,
      stop: site.clear,
    };
  });
}

async function makeCertificate(conf: string): Promise<string> {
  const [keys, certificate] = [join(conf, 'server.jks'), join(conf, 'server.pem')];
  const store = ['-keystore', keys, '-storetype', 'JKS', '-storepass', KEY_PASSWORD, '-alias', 'server'];
  const subject = ['-dname', 'CN=localhost', '-ext', `SAN=ip:${LOOPBACK},dns:localhost`];
  await run('keytool', ['-genkeypair', '-keyalg', 'RSA', '-keypass', KEY_PASSWORD, ...subject, ...store]);
  await run('keytool', ['-exportcert', '-rfc', '-file', certificate, ...store]);
  await writeSettings(join(conf, 'ssl-server.xml'), {
    'ssl.server.keystore.location': keys,
    'ssl.server.keystore.password': KEY_PASSWORD,
    'ssl.server.keystore.keypassword': KEY_PASSWORD,
  });
  return certificate;
}

function writeSettings(file: string, properties: Properties): Promise<void> {
  const lines = Object.entries(properties).map(
    ([name, value]) => `<property><name>${name}</name><value>${value}</value></property>`,
  );
  return writeFile(file, ['<configuration>', ...lines, '</configuration>'].join('\n'));
}

function answers(port: number): Promise<boolean> {
  return succeeds(`http://${LOOPBACK}:${port}/webhdfs/v1/?op=GETFILESTATUS&user.name=${SUPERUSER}`, 'GET');
}
