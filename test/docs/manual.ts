import { readFileSync } from 'node:fs';
import { marked, type Token } from 'marked';
import { globSync } from 'tinyglobby';
import { expect } from 'vitest';
import { packagePath } from '../../src/common/package.js';

export const PAGES = globSync(['README.md', 'CHANGELOG.md', 'docs/*.md'], { cwd: packagePath() }).sort();

/** Every token of a Markdown file, nested ones included, in reading order. */
export function tokensOf(path: string) {
  const tokens: Token[] = [];
  void marked.walkTokens(marked.lexer(readFileSync(packagePath(path), 'utf8')), (token) => {
    tokens.push(token);
  });
  return tokens;
}

export function fencesOf(path: string): { info: string; text: string }[] {
  return tokensOf(path).flatMap((token) =>
    token.type === 'code' ? [{ info: token.lang ?? '', text: token.text }] : [],
  );
}

/** The calls (">") and commands ("$") of a page, each with the reply ("<") that is shown for it. */
export function callsOf(path: string) {
  const calls: { isCommand: boolean; line: string; shown?: object }[] = [];
  const fences = fencesOf(path).filter(({ info }) => info === 'calls');
  for (const entry of fences.flatMap(({ text }) => text.split(/\n(?=\S)/))) {
    if (!/^[>$<] /.test(entry)) throw new Error(`${path}: "${entry}" is no call, command or reply.`);
    if (entry[0] === '<') calls.at(-1)!.shown = JSON.parse(entry.slice(2));
    else calls.push({ isCommand: entry[0] === '$', line: entry.slice(2) });
  }
  return calls;
}

/** In the manual, "…" stands for any text that is left out. */
export function patternOf(shown: string) {
  const parts = shown.split('…').map((part) => part.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&'));
  return new RegExp(`^${parts.join('.*')}$`, 's');
}

/** A shown reply as an argument of `toMatchObject`: it may lack keys, but no item of a list. */
export function asExpected(shown: unknown): any {
  if (typeof shown === 'string' && shown.includes('…')) return expect.stringMatching(patternOf(shown));
  if (Array.isArray(shown)) return shown.map(asExpected);
  if (typeof shown !== 'object' || shown === null) return shown;
  return Object.fromEntries(Object.entries(shown).map(([key, value]) => [key, asExpected(value)]));
}
