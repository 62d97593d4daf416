import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { QUICK_JVM_FLAGS } from './jvm.js';
import { mavenClasspath } from './maven.js';
import { LOOPBACK, onNewSite } from './site.js';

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
  stop(): Promise<void>;
}

const ARTIFACTS = [
  'org.apache.hadoop:hadoop-minicluster:3.4.1',
  // The mini cluster needs these without declaring them, and fails on the jackson-core that Maven would pick.
  'junit:junit:4.13.2',
  'org.mockito:mockito-core:2.28.2',
  'com.fasterxml.jackson.core:jackson-core:2.12.7',
];
const SUPERUSER = 'hdfs';
const READY = 'the cluster is ready';

const LAUNCHER = `import org.apache.hadoop.hdfs.*;

public class Launcher {
  public static void main(String[] args) throws Exception {
    var settings = new HdfsConfiguration();
    for (int i = 2; i < args.length; i += 2) settings.set(args[i], args[i + 1]);
    var builder = new MiniDFSCluster.Builder(settings, new java.io.File("storage").getAbsoluteFile());
    builder.nameNodePort(Integer.parseInt(args[0])).nameNodeHttpPort(Integer.parseInt(args[1]));
    builder.checkDataNodeAddrConfig(true).checkDataNodeHostConfig(true).build().waitClusterUp();
    System.out.println("${READY}");
    Thread.sleep(Long.MAX_VALUE);
  }
}
`;

/** Starts Hadoop's mini cluster on loopback: a NameNode and a DataNode in one JVM. */
export async function startHdfs(properties: Readonly<Record<string, string | number>> = {}): Promise<Hdfs> {
  const classpath = await mavenClasspath(join('iotdb-backup', 'hadoop-3.4.1'), ARTIFACTS);
  return onNewSite('hdfs', async (site) => {
    const { folder } = site;
    const [rpcPort, port, dataPort] = [site.nextPort(), site.nextPort(), site.nextPort()];
    const settings = Object.entries({
      'dfs.datanode.hostname': LOOPBACK,
      'dfs.datanode.address': `${LOOPBACK}:${site.nextPort()}`,
      'dfs.datanode.ipc.address': `${LOOPBACK}:${site.nextPort()}`,
      'dfs.datanode.http.address': `${LOOPBACK}:${dataPort}`,
      'dfs.datanode.http.internal-proxy.port': site.nextPort(),
      ...properties,
    });
    await writeFile(join(folder, 'Launcher.java'), LAUNCHER);
    const java = [
      'java',
      ...QUICK_JVM_FLAGS,
      '-Xmx768m',
      `-DHADOOP_USER_NAME=${SUPERUSER}`,
      `-Djava.io.tmpdir=${folder}`,
    ];
    const command = [...java, '-cp', classpath, 'Launcher.java', rpcPort, port, ...settings.flat()].map(String);
    await site.daemon({ name: 'hdfs', folder, command, isReady: (log) => log.includes(READY) }).start();
    const url = `webhdfs://${SUPERUSER}@${LOOPBACK}:${port}`;
    return { host: LOOPBACK, port, dataPort, user: SUPERUSER, url, stop: site.clear };
  });
}
