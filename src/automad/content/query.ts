import { runInNewContext } from 'node:vm';
import { errnoOf, messageOf, ToolError } from '../../common/errors.js';
import { escapeRegExp } from '../../common/find-replace.js';
import type { TextChange } from './visible-text.js';

export interface QueryArguments {
  query: string;
  is_regex?: boolean;
  is_case_sensitive?: boolean;
}

const REGEX_MILLISECONDS = 2000;
const WORD = String.raw`\p{L}\p{M}\p{N}_`;
/** JavaScript's own word classes know only ASCII. */
const UNICODE_CLASSES = new Map([
  ['\\w', `[${WORD}]`],
  ['\\W', `[^${WORD}]`],
  ['\\b', `(?:(?<=[${WORD}])(?![${WORD}])|(?<![${WORD}])(?=[${WORD}]))`],
  ['\\B', `(?:(?<=[${WORD}])(?=[${WORD}])|(?<![${WORD}])(?![${WORD}]))`],
]);

function unicodeAware(pattern: string): string {
  // Unicode mode refuses needless escapes, such as \- and \", which people are used to.
  const literal = (escape: string): string =>
    /^\\\w/.test(escape) ? escape : `\\u{${escape.codePointAt(1)!.toString(16)}}`;
  return pattern.replace(/\\.|\[(?:\\.|[^\\\]])*\]/gsu, (part) =>
    part.startsWith('[')
      ? part.replace(/\\./gsu, (escape) => (escape === '\\w' ? WORD : literal(escape)))
      : (UNICODE_CLASSES.get(part) ?? literal(part)),
  );
}

export const QUOTES = /['‘’ʼ"“”„]|\.{3}|…/;
const PHONE = /^[+0(](?:[ ()./-]{0,2}\d){7,15}$/;
const ADDRESS =
  /^(?:[a-z]+:\/\/\S+|(?:mailto|tel):\S+|\/\S+|(?:\S*@)?(?:[\p{L}\d-]+\.)+\p{L}{2,}(?:[/:]\S*)?)$/iu;

/** A URL, a domain, a path, a file name, a mail address or a telephone number. */
export function isAddress({ query, is_regex }: QueryArguments): boolean {
  return is_regex
    ? ADDRESS.test(query.replace(/\\b|\\/g, '')) && query.includes('\\.')
    : ADDRESS.test(query) || PHONE.test(query);
}

function literalPattern(text: string, whole: boolean): string {
  // A browser shows any run of spaces as one.
  let source = escapeRegExp(text).replace(/\s+/g, (space) => (space.includes('\n') ? '\\s+' : '[^\\S\\n]+'));
  // Among words, any quote will do. One that is looked for alone is meant as it is.
  if (/[\p{L}\p{N}]/u.test(text)) {
    source = source
      .replace(/['‘’ʼ]/g, "['‘’ʼ]")
      .replace(/["“”„]/g, '["“”„]')
      .replace(/(?:\\\.){3}|…/g, '(?:\\.{3}|…)');
  }
  if (!whole) return source;
  // A tel: link spells the number without its spaces.
  if (PHONE.test(text)) source = text.match(/[+\d]/g)!.map(escapeRegExp).join('[ ()./-]{0,2}');
  if (text.startsWith('(')) source = `\\(?${source}`;
  const start = text.startsWith('@') ? '' : `(?<![${WORD}${text.includes('@') ? '.+' : ''}-])`;
  return (
    start + source + (text.endsWith('/') ? '' : `(?![${WORD}${text.includes('/') ? '-' : ''}]|\\.[${WORD}])`)
  );
}

/** What to look for in visible text. */
export class Query {
  private readonly pattern: RegExp;
  private readonly isRegex: boolean;
  private readonly isPhone: boolean;

  /** With `whole`, an address does not match inside a longer one: old.example is not in bold.example. */
  constructor(
    { query, is_regex = false, is_case_sensitive = false }: QueryArguments,
    { whole = false } = {},
  ) {
    this.isPhone = whole && PHONE.test(query);
    this.isRegex = is_regex;
    const text = query.normalize();
    const source = is_regex ? unicodeAware(text) : literalPattern(text, whole);
    try {
      this.pattern = new RegExp(source, is_case_sensitive ? 'gmu' : 'gimu');
    } catch (error) {
      const reason = messageOf(error).split(': ').at(-1);
      throw new ToolError(
        'VALIDATION',
        `query is not a JavaScript regular expression: ${reason}. Fix it, or leave out is_regex.`,
      );
    }
  }

  /** Empty matches do not count. */
  matches(text: string): RegExpExecArray[] {
    if (text.search(this.pattern) < 0) return [];
    return [...text.matchAll(this.pattern)].filter(([found]) => found !== '');
  }

  /** Only a regular expression's replacement knows $1, $<name>, $& and $$. */
  change(match: RegExpExecArray, replacement: string): TextChange {
    const expand = (reference: string, number?: string, name?: string): string => {
      if (reference === '$$') return '$';
      if (name !== undefined)
        return match.groups && name in match.groups ? (match.groups[name] ?? '') : reference;
      const group = Number(number ?? 0);
      return group < match.length ? (match[group] ?? '') : reference;
    };
    let text = this.isRegex ? replacement.replace(/\$(?:[$&]|(\d)|<(\w+)>)/g, expand) : replacement;
    if (this.isPhone && match.input.endsWith('tel:', match.index)) text = text.replace(/[^+\d]/g, '');
    return { start: match.index, end: match.index + match[0].length, text };
  }

  /** Runs the matching of a whole call, and stops a regular expression that runs away. */
  guarded<T>(work: () => T, textCount: number): T {
    if (!this.isRegex) return work();
    try {
      return runInNewContext('work()', { work }, { timeout: REGEX_MILLISECONDS + Math.ceil(textCount / 10) });
    } catch (error) {
      if (errnoOf(error) !== 'ERR_SCRIPT_EXECUTION_TIMEOUT') throw error;
      throw new ToolError(
        'VALIDATION',
        'The regular expression took too long and was stopped. Avoid repeats inside repeats, such as (a+)+.',
      );
    }
  }
}
