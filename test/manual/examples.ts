import { DuckDBInstance } from '@duckdb/node-api';
import { afterAll, expect, test } from '@jest/globals';
import { transform } from '@swc/core';
import { until } from '../scale/support.js';
import { erase, open, run } from '../support/iotdb.js';
import { source, target } from '../support/servers.js';
import { exampleContentsOf, fillExampleServer } from './example-data.js';
import { type Block, isRun, type Page, PAGES } from './pages.js';
import { type Running, Sandbox } from './sandbox.js';
import { SCENES, type Stage } from './scenes.js';

/** The id by which examples name the oldest backup of their repository. */
const EXAMPLE_ID = /\b4f2a\w*/g;

/** A command that is stopped ends with 0 or 130, depending on what it was doing. */
async function stop(running: Running) {
  running.stop();
  const code = await running.ended;
  if (code !== 0 && code !== 130) throw new Error(`exited with ${code}:\n${running.output()}`);
}

/** Puts in what a reader would look up: the id of a backup, and a time by which it was taken. */
async function filledIn(script: string, sandbox: Sandbox) {
  const text = script.replace(/--as-of \S+/g, `--as-of ${new Date().toISOString()}`);
  if (text.match(EXAMPLE_ID) === null) return text;
  const listed = await sandbox.run(`iotdb-backup list ${/--repo \S+/.exec(text)![0]} --json`);
  const items = listed.trim().split('\n');
  const { id } = items.map((line) => JSON.parse(line)).find(({ type }) => type === 'stored');
  return text.replace(EXAMPLE_ID, id);
}

/** Leaves out what differs from run to run: ids, dates of today, durations, sizes and the padding of columns. */
function steadyPartOf(output: string) {
  return output
    .replace(/\b20(2[5-9]|[3-9]\d)-\d\d-\d\d[T ][\d:.]+/g, 'DATE')
    .replace(/\b([0-9a-f]{8}|[0-9a-f]{12})\b/g, 'ID')
    .replace(/\b[\d.,]+ (ms|s|min|bytes|k?B|MB)\b/g, 'AMOUNT')
    .replace(/[ \r]+/g, ' ')
    .replace(/^ | $/gm, '');
}

async function runSql({ text, marks }: Block, { sandbox, db1 }: Stage) {
  if (marks.duckdb === undefined) return run(db1, ...text.split(';').filter(Boolean));
  const duckdb = await (await DuckDBInstance.create(':memory:', { autoinstall_known_extensions: 'false' })).connect();
  await duckdb.run(`set file_search_path = '${sandbox.folder}'`);
  expect((await duckdb.runAndReadAll(text)).getRows()).not.toEqual([]);
  duckdb.closeSync();
}

/** Cron mails whatever a command prints, so one that succeeds must print nothing. */
async function runCrontab({ text }: Block, { sandbox }: Stage) {
  const commands = text.replace(/^([\d*]+ +){5}/gm, '').replaceAll('/path/to/this/folder', '~');
  expect(await sandbox.run(commands)).toBe('');
}

/** Runs a block, and gives what it printed. */
async function runBlock(block: Block, stage: Stage, inBackground: Running[]): Promise<string> {
  const { language, marks, text } = block;
  const { sandbox } = stage;
  if (language === 'sql') return runSql(block, stage).then(() => '');
  if (language === 'crontab') return runCrontab(block, stage).then(() => '');
  if (language === 'ts') {
    const { code } = await transform(text, { jsc: { parser: { syntax: 'typescript' }, target: 'es2023' } });
    sandbox.write('example.js', sandbox.localize(code));
    return sandbox.run('node example.js');
  }
  if (marks.enter !== undefined) return sandbox.run(`echo | ${text}`);
  if (marks.background === undefined && marks.until === undefined)
    return sandbox.run(await filledIn(text, sandbox), Number(marks.exit ?? 0));

  const running = sandbox.start(text);
  let hasEnded = false;
  void running.ended.then(() => (hasEnded = true));
  await until(() => hasEnded || running.output().includes(marks.until ?? ''));
  if (hasEnded) throw new Error(`ended by itself:\n${running.output()}`);
  if (marks.background === undefined) await stop(running);
  else inBackground.push(running);
  return running.output();
}

async function runPage(page: Page, stage: Stage) {
  const { sandbox } = stage;
  const { before = {}, check } = SCENES[page.path] ?? {};
  const texts = page.blocks.map(({ text }) => text).join('\n');
  if (texts.includes('s3://')) await sandbox.addS3();
  if (texts.includes('redis://')) await sandbox.addQueue();
  if (!texts.includes('age-keygen -o key.txt')) await sandbox.run('age-keygen -o key.txt');

  const waiting = new Map(Object.entries(before));
  const inBackground: Running[] = [];
  let printed = '';
  for (const block of page.blocks) {
    try {
      await waiting.get(block.heading)?.(stage);
      waiting.delete(block.heading);
      if (block.marks.file !== undefined) sandbox.write(block.marks.file, `${sandbox.localize(block.text)}\n`);
      else if (isRun(block)) printed = await runBlock(block, stage, inBackground);
      else if (block.marks.output !== undefined && !steadyPartOf(printed).includes(steadyPartOf(block.text)))
        throw new Error(`the output was:\n${printed}`);
    } catch (error) {
      for (const running of inBackground) running.stop();
      throw new Error(`${block.place}: ${(error as Error).message}`, { cause: error });
    }
  }
  await Promise.all(inBackground.map(stop));
  expect([...waiting.keys()]).toEqual([]);
  await check?.(stage);
}

/** Runs the examples of each chosen page in order, from a full `db1` and an empty `db2`. */
export async function testExamples(isChosen: (path: string) => boolean) {
  const [db1, db2] = [await open(source), await open(target)];
  afterAll(() => Promise.all([erase(db1), erase(db2)]));
  let filled = '';

  // The server takes a second for each region that it drops, and most pages leave db1 as it was.
  async function refill() {
    if (filled !== '' && (await exampleContentsOf(db1)) === filled) return;
    await erase(db1);
    await fillExampleServer(db1);
    filled = await exampleContentsOf(db1);
  }

  for (const page of PAGES.filter(({ path, blocks }) => isChosen(path) && blocks.some(isRun))) {
    test(`the examples of ${page.path} work`, async () => {
      await Promise.all([refill(), erase(db2)]);
      await runPage(page, { sandbox: new Sandbox(), db1, db2 });
    });
  }
}

/** The pages are shared out between two files, which can run side by side. */
export const isInFirstHalf = (path: string) => /^docs\/guides\/[a-r]/.test(path);
