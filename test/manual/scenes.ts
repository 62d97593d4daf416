import { expect } from '@jest/globals';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Server } from '../../packages/backup-core/src/iotdb/server.js';
import { container, request, STRUCTURE_HEADER } from '../../packages/backup-core/test/importers/support.js';
import { erase, lines, run } from '../support/iotdb.js';
import { exampleContentsOf } from './example-data.js';
import type { Sandbox } from './sandbox.js';

export interface Stage {
  sandbox: Sandbox;
  db1: Server;
  db2: Server;
}

type Step = (stage: Stage) => unknown;

interface Scene {
  /** What the page takes for granted, by the heading before whose first block it is prepared. */
  before?: Record<string, Step>;
  /** What the page says that its examples have done. */
  check?: Step;
}

const BACKUP = 'iotdb-backup backup --repo /backups/db1 -h db1 --all';
const EXPORT = 'iotdb-backup export -h db1 --all -f /backups/';
const BAD_ROW = 'time,rpm\n2024-05-14T08:00:00Z,1450\n2024-05-14T08:01:00Z,fast\n';
const LOSE_A_DAY = 'delete from root.plant.pump1.flow where time >= 1709337600000 and time < 1709424000000';

const backUp: Step = ({ sandbox }) => sandbox.run(BACKUP);
const textOf = ({ folder }: Sandbox, name: string) => readFileSync(join(folder, name), 'utf8');
const countOf = (server: Server, series: string) => lines(server, `select count(${series}) from root`);

async function expectEqualServers({ db1, db2 }: Stage) {
  expect(await exampleContentsOf(db2)).toBe(await exampleContentsOf(db1));
}

async function compareAndEmpty(stage: Stage) {
  await expectEqualServers(stage);
  await erase(stage.db2);
}

/** By page. One that needs only the example data, and shows its own results, has no scene. */
export const SCENES: Record<string, Scene | undefined> = {
  'README.md': { check: expectEqualServers },
  'docs/tutorial.md': {
    check: async ({ db1 }) =>
      expect(await lines(db1, 'select rpm from root.tutorial.pump1')).toEqual(['1450', '1455', '1460', '1470']),
  },
  'docs/guides/analysis.md': {
    before: { 'One file for analysts': backUp },
    check: ({ sandbox }) =>
      expect(textOf(sandbox, 'pumps.csv')).toMatch(/^\uFEFFtime;.*\r\n01\.03\.2024 01:00:00;"root.plant.pump1";12,5;/),
  },
  'docs/guides/comparing-backups.md': {
    before: {
      'What changed between two backups': async ({ sandbox, db1 }) => {
        await sandbox.run(`${BACKUP}; ${EXPORT}monday`);
        await run(db1, LOSE_A_DAY);
        await sandbox.run(`${BACKUP}; ${EXPORT}tuesday`);
      },
    },
  },
  'docs/guides/encryption.md': {
    before: {
      'With a passphrase': ({ sandbox }) => sandbox.write('passphrase.txt', 'a long passphrase\n'),
      'Refused rows': async ({ sandbox, db2 }) => {
        await run(db2, 'insert into root.plant.pump1(time, rpm) values (1709251200000, 0)');
        await sandbox.run('iotdb-backup import -h db2 -f /backups/monday --identity key.txt --error-output refused', 5);
      },
    },
    check: ({ sandbox }) => expect(textOf(sandbox, 'mended/CAUSES.log')).toContain('root.plant.pump1'),
  },
  'docs/guides/exporting.md': { check: expectEqualServers },
  'docs/guides/following.md': { before: { 'In a program': compareAndEmpty }, check: expectEqualServers },
  'docs/guides/from-the-java-tool.md': {
    before: {
      'Coming from the Java tool': async ({ sandbox }) => {
        const series = '"root.ln.d1.weight",,"root.ln","DOUBLE","GORILLA","SNAPPY",,,"false"';
        sandbox.write('old/REQUEST.json', request('GZIP'));
        sandbox.write('old/TIMESERIES_STRUCTURE.STRUCTURE', `${STRUCTURE_HEADER}\r\n${series}\r\n`);
        sandbox.write('old/1.gz.bin', await container('GZIP', ['root.ln.d1.weight'], [[['1709251200000'], ['2.5']]]));
      },
    },
    check: async ({ db2 }) => expect(await lines(db2, 'select weight from root.ln.d1')).toEqual(['2.5']),
  },
  'docs/guides/importing-files.md': {
    check: async ({ db2 }) => {
      const inBerlin = Date.parse('2024-05-14T08:00:00+02:00');
      const rpm = `select pump3.rpm, pump4.rpm from root.plant where time = ${inBerlin}`;
      expect(await lines(db2, rpm)).toEqual(['1450|1450']);
      expect(await lines(db2, 'table: select site, rpm from factory.readings')).toEqual(['north|1450', 'south|1390']);
      expect(await lines(db2, 'select flow, running from root.plant.line1')).toEqual(['12.5|', '|true']);
    },
  },
  'docs/guides/migration.md': {
    before: { 'Through a folder': compareAndEmpty },
    check: expectEqualServers,
  },
  'docs/guides/monitoring.md': {
    before: { 'Asking for the status': backUp },
    check: ({ sandbox }) =>
      expect(textOf(sandbox, 'var/lib/prometheus/node-exporter/iotdb-backup.prom')).toMatch(/_healthy\{.*\} 1$/m),
  },
  'docs/guides/programs.md': {
    check: async ({ db2 }) => {
      expect(await lines(db2, 'select rpm, hertz from root.archive.pump1 limit 1')).toEqual(['1450|24']);
      expect(await lines(db2, 'select celsius from root.lab.oven')).toEqual(['180', '20.5']);
      expect(await countOf(db2, 'farm.north.t1.power')).toEqual(['72']);
    },
  },
  'docs/guides/repairing.md': {
    before: { 'Repairing a span of time': ({ sandbox }) => sandbox.run(`${BACKUP}; ${EXPORT}before`) },
    check: ({ sandbox }) => sandbox.run('iotdb-backup verify -f /backups/before -h db1'),
  },
  'docs/guides/repository.md': { check: expectEqualServers },
  'docs/guides/restoring.md': {
    before: { 'Trying it first': backUp, 'Refused rows': ({ sandbox }) => sandbox.write('pump.csv', BAD_ROW) },
    check: async ({ sandbox, db1, db2 }) => {
      expect(await countOf(db1, 'restored.pump1.rpm')).toEqual(['72']);
      expect(await countOf(db2, '**.rpm')).toEqual(['1']);
      expect(textOf(sandbox, 'refused/CAUSES.log')).toContain('fast');
    },
  },
  'docs/guides/scale.md': {
    check: ({ sandbox }) =>
      sandbox.run('iotdb-backup verify -f s3://acme-backups/iotdb/monday --identity key.txt -h db1'),
  },
  'docs/guides/snapshots.md': {
    before: { 'Over TLS': ({ sandbox }) => sandbox.write('trust-password', 'a long password\n') },
    check: expectEqualServers,
  },
  'docs/guides/stores.md': {
    check: ({ sandbox }) =>
      sandbox.run('iotdb-backup verify --repo s3://acme-backups/db1; iotdb-backup verify -f s3://acme-backups/monday'),
  },
  'docs/guides/tree-and-tables.md': {
    check: async ({ sandbox, db2 }) => {
      expect(await lines(db2, 'table: select distinct site, turbine from wind.turbines')).toEqual([
        'north|t1',
        'south|t2',
      ]);
      await sandbox.run('iotdb-backup verify -f as-tree -h db1');
    },
  },
  'docs/guides/verifying.md': {
    before: {
      'Checking the files': ({ sandbox }) => sandbox.run(`${EXPORT}monday`),
      'Comparing with a server': ({ db1 }) => run(db1, LOSE_A_DAY),
    },
  },
};
