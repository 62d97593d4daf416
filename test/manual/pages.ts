import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parsers } from 'prettier/plugins/markdown';
import { CHECKOUT } from '../../tools/src/checkout.js';

export interface Block {
  /** The page and line, for messages. */
  place: string;
  heading: string;
  language: string;
  /** The words after the language, as in `sh exit=4`. `docs/internals/testing.md` lists them. */
  marks: Record<string, string | undefined>;
  text: string;
}

export interface Page {
  /** From the top of the checkout. */
  path: string;
  blocks: Block[];
  anchors: string[];
  links: string[];
  inlineCode: string[];
}

interface MarkdownNode {
  type: string;
  children?: MarkdownNode[];
  value?: string;
  url?: string;
  lang?: string;
  meta?: string;
  position: { start: { line: number } };
}

function* nodesIn(node: MarkdownNode): Generator<MarkdownNode> {
  yield node;
  for (const child of node.children ?? []) yield* nodesIn(child);
}

/** As GitHub makes it. */
function anchorOf(heading: string) {
  return heading
    .toLowerCase()
    .replace(/[^\w -]/g, '')
    .replaceAll(' ', '-');
}

function marksOf(meta: string): Block['marks'] {
  const pairs = [...meta.matchAll(/([\w-]+)(?:="([^"]*)"|=(\S+))?/g)];
  return Object.fromEntries(pairs.map(([, name, quoted, bare]) => [name, quoted ?? bare ?? '']));
}

async function readPage(path: string): Promise<Page> {
  const root = await parsers.markdown.parse(readFileSync(join(CHECKOUT, path), 'utf8'), {} as never);
  const page: Page = { path, blocks: [], anchors: [], links: [], inlineCode: [] };
  let heading = '';
  for (const node of nodesIn(root)) {
    if (node.type === 'link') page.links.push(node.url!);
    if (node.type === 'inlineCode') page.inlineCode.push(node.value!);
    if (node.type === 'heading') {
      heading = [...nodesIn(node)].map(({ value }) => value ?? '').join('');
      page.anchors.push(anchorOf(heading));
    }
    if (node.type === 'code') {
      const place = `${path}:${node.position.start.line}`;
      page.blocks.push({
        place,
        heading,
        language: node.lang ?? '',
        marks: marksOf(node.meta ?? ''),
        text: node.value!,
      });
    }
  }
  return page;
}

const inDocs = readdirSync(join(CHECKOUT, 'docs'), { recursive: true, encoding: 'utf8' })
  .filter((name) => name.endsWith('.md'))
  .map((name) => `docs/${name}`);

export const PAGES = await Promise.all(['README.md', 'CHANGELOG.md', ...inDocs.sort()].map(readPage));

export const BLOCKS = PAGES.flatMap(({ blocks }) => blocks);

export function isRun({ language, marks }: Block) {
  return ['sh', 'crontab', 'ts', 'sql'].includes(language) && (marks['not-run'] ?? marks.apart) === undefined;
}

/** The one shell block that has these words, for a test that runs it in a place of its own. */
export function scriptWith(words: string) {
  const found = BLOCKS.filter(({ marks, text }) => marks.apart !== undefined && text.includes(words));
  if (found.length !== 1) throw new Error(`${found.length} blocks that are run apart have "${words}"`);
  return found[0].text;
}
