import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { execFile, spawnSync } from 'node:child_process';
import { readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { CHECKOUT } from '../../tools/src/checkout.js';
import { promtool, systemdAnalyze } from '../../tools/src/servers/monitoring.js';
import { scriptWith } from '../manual/pages.js';
import { newKey } from '../scale/support.js';
import { serve } from '../stores/http-proxy.js';
import { BIN } from '../support/command.js';
import { erase, open, run } from '../support/iotdb.js';
import { source, startKubernetesApi, tempFolder } from '../support/servers.js';

const at = (name: string) => join(CHECKOUT, 'deploy', name);
const textOf = (name: string) => readFileSync(at(name), 'utf8');

test('systemd finds no fault in the units', () => {
  const units = ['service', 'timer'].map((kind) => at(`systemd/iotdb-backup.${kind}`));
  // An unknown key is only a line of output.
  expect(spawnSync(systemdAnalyze(), ['verify', ...units], { encoding: 'utf8' })).toMatchObject({
    status: 0,
    stdout: '',
    stderr: '',
  });
});

test('the alert rules pass their tests, which name each of them', async () => {
  const args = ['test', 'rules', at('prometheus/alerts.test.yaml')];
  expect(spawnSync(await promtool(), args, { encoding: 'utf8' })).toMatchObject({ status: 0, stderr: '' });
  const alerts = (name: string) => new Set(textOf(name).match(/IotdbBackup\w+/g));
  expect(alerts('prometheus/alerts.test.yaml')).toEqual(alerts('prometheus/alerts.yaml'));
});

test("an API server of Kubernetes takes the manual's commands, and every file", async () => {
  const { kubectl, config } = await startKubernetesApi();
  const cwd = tempFolder();
  symlinkSync(at(''), join(cwd, 'deploy'));
  writeFileSync(join(cwd, 'secrets.env'), 'IOTDB_PASSWORD=secret\n');
  const script = `${scriptWith('kubectl apply')}\nkubectl create --namespace kube-public -f deploy/kubernetes > /dev/null`;
  const env = { PATH: `${dirname(kubectl)}:${process.env.PATH}`, HOME: cwd, KUBECONFIG: config };
  // The server refuses a field that it does not know.
  expect(spawnSync('sh', ['-ec', script], { cwd, env, encoding: 'utf8' })).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(/^secret\/iotdb-backup created\n.*\ncronjob.batch\/iotdb-backup created\n$/),
    stderr: '',
  });
}, 300_000);

describe('a good night and then a failed one', () => {
  beforeAll(async () => {
    const server = await open(source);
    await erase(server);
    await run(server, 'insert into root.farm.t17(time, power) values (1, 2.5)');
  });
  afterAll(async () => erase(await open(source)));

  /** Runs the script with the right password and then with a wrong one. */
  async function expectNights(script: string, more: Record<string, string>, metricsOf: (file: string) => string) {
    const [home, cache] = [tempFolder(), tempFolder()];
    const env = {
      PATH: `${BIN}:${process.env.PATH}`,
      REPO: join(home, 'repository'),
      IOTDB_HOST: `${source.host}:${source.port}`,
      ENCRYPT_TO: newKey().recipient,
      METRICS_FILE: join(home, 'metrics.prom'),
      STATE_DIRECTORY: cache,
      CACHE_DIR: cache,
      ...more,
    };
    const night = (IOTDB_PASSWORD: string) =>
      new Promise((resolve) =>
        execFile('sh', ['-c', script], { env: { ...env, IOTDB_PASSWORD } }, (error) => resolve(error?.code ?? 0)),
      );

    expect(await night(source.password)).toBe(0);
    const input = metricsOf(env.METRICS_FILE);
    expect(input).toMatch(/^iotdb_backup_healthy\{.*\} 1$/m);
    expect(spawnSync(await promtool(), ['check', 'metrics'], { input, encoding: 'utf8' })).toMatchObject({ status: 0 });
    for (const name of textOf('prometheus/alerts.yaml').match(/iotdb_backup_\w+/g)!)
      expect(input).toContain(`${name}{`);
    expect(readdirSync(cache)).not.toEqual([]);

    expect(await night('wrong')).toBe(3);
    expect(metricsOf(env.METRICS_FILE)).toMatch(/^iotdb_backup_failures_since_success\{.*\} 1$/m);
  }

  test("by the service's commands", async () => {
    const unit = textOf('systemd/iotdb-backup.service').replaceAll('\\\n', '');
    const [start, stopPost] = [/^ExecStart=(.*)/m, /^ExecStopPost=-(.*)/m].map((line) => line.exec(unit)![1]);
    await expectNights(`${start}; result=$?; ${stopPost}; exit $result`, {}, (file) => readFileSync(file, 'utf8'));
  });

  test("by the CronJob's script", async () => {
    let pushed = '';
    const { host, port } = await serve(async (incoming, outgoing) => {
      pushed = Buffer.concat(await incoming.toArray()).toString();
      outgoing.end();
    });
    const [, script] = textOf('kubernetes/backup-cronjob.yaml').split('- |\n');
    await expectNights(script, { METRICS_URL: `http://${host}:${port}/metrics/job/iotdb-backup` }, () => pushed);
  });
});
