import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import ts from 'typescript';
import { CORE } from '../checkout.js';

/** The start of a flag, whose name may be in the `${…}` that follows. */
const FLAG = /(?<![^\s(])(?:--?[a-zA-Z][a-zA-Z\d-]*|--$)/g;
/** A `${…}` holds a flag if its code says so. */
const GIVES_FLAG = /^\w*[fF]lag$|\.flags\[0]$|^nameOf\(\w+, /;
const WORTH_PARSING = /[\s('"`]--?[a-zA-Z$]|[fF]lag|nameOf/;
/** With fewer characters beside its flag, a text cannot be told from a user's. */
const LEAST_WORDING = 4;
/** Nor can a flag with only its value. */
const FLAG_AND_VALUE = /^--?[a-zA-Z]\S* \S+$/;

/** Lists the library's texts that hold a flag, by which it tells its own flags from a user's words that look like one. */
export function writeOwnTexts(): void {
  const patterns = new Set<string>();
  const visit = (node: ts.Node): void => {
    const pattern = ts.isStringLiteralLike(node) || ts.isTemplateExpression(node) ? patternOf(node) : undefined;
    if (pattern !== undefined && !isSearchedFor(node)) patterns.add(pattern);
    node.forEachChild(visit);
  };
  for (const name of readdirSync(join(CORE, 'src'), { recursive: true, encoding: 'utf8' }).sort()) {
    const code = name.endsWith('.ts') ? readFileSync(join(CORE, 'src', name), 'utf8') : '';
    if (WORTH_PARSING.test(code)) visit(ts.createSourceFile(name, code, ts.ScriptTarget.Latest, true));
  }
  const list = JSON.stringify([...patterns], null, 1);
  writeFileSync(join(CORE, 'dist', 'public', 'own-texts.js'), `export const OWN_TEXTS = ${list};\n`);
}

/** A scrap such as " with --resume", which the code looks for in a message, is too short to know one by. */
function isSearchedFor({ parent }: ts.Node): boolean {
  return ts.isCallExpression(parent) && /\.(includes|replace)$/.test(parent.expression.getText());
}

/** Undefined for a text without a flag, and for one with too little else to know it by. */
function patternOf(literal: ts.StringLiteralLike | ts.TemplateExpression): string | undefined {
  const spans = ts.isTemplateExpression(literal) ? literal.templateSpans : [];
  const head = ts.isTemplateExpression(literal) ? literal.head : literal;
  const texts = [head.text, ...spans.map((span) => span.literal.text)];
  const givesFlag = spans.map((span, at) => GIVES_FLAG.test(span.expression.getText()) && !texts[at].endsWith('-'));
  const hasFlag = givesFlag.includes(true) || texts.some((text) => text.search(FLAG) >= 0);
  const rest = texts.join('').replace(new RegExp(FLAG.source), '').trim();
  if (!hasFlag || rest.length < LEAST_WORDING || FLAG_AND_VALUE.test(texts.join(''))) return undefined;

  const parts = texts.flatMap((text, at) => [
    ...(at === 0 ? [] : [givesFlag[at - 1] ? '(--?[\\w-]+)' : '.*?']),
    ...(text === '' ? [] : [`(${text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')})`]),
  ]);
  const isGroup = (part: string): boolean => part.startsWith('(');
  return parts.slice(parts.findIndex(isGroup), parts.findLastIndex(isGroup) + 1).join('');
}
