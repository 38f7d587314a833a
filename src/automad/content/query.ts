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

/** What to look for in visible text. */
export class Query {
  private readonly pattern: RegExp;
  private readonly isRegex: boolean;

  constructor({ query, is_regex = false, is_case_sensitive = false }: QueryArguments) {
    this.isRegex = is_regex;
    const text = query.normalize();
    // A browser shows any run of spaces as one.
    const anySpace = (space: string): string => (space.includes('\n') ? '\\s+' : '[^\\S\\n]+');
    const source = is_regex ? unicodeAware(text) : escapeRegExp(text).replace(/\s+/g, anySpace);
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
    const text = this.isRegex ? replacement.replace(/\$(?:[$&]|(\d)|<(\w+)>)/g, expand) : replacement;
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
