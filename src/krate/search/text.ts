import { runInNewContext } from 'node:vm';
import { errnoOf, messageOf, ToolError } from '../../common/errors.js';
import { escapeRegExp } from '../../common/find-replace.js';
import type { Sources } from '../project/sources.js';
import { type Hit, HitPage, linesOf, type MoreHits, type Paging, positionsIn } from './hits.js';

const LONGEST_SEARCH_MS = 5000;
/** Not worth reading to find out that they are no text. */
const MEDIA_FILE = /\.(png|jpe?g|gif|webp|avif|ico|mp[34]|webm|mov|ogg|wav|woff2?|[ot]tf|pdf|zip|gz|wasm)$/i;

export interface TextQuery extends Paging {
  query: string;
  regex?: boolean;
  caseSensitive?: boolean;
}

export interface Matches extends MoreHits {
  query: string;
  matches: Hit[];
}

function patternOf({ query, regex, caseSensitive }: TextQuery): RegExp {
  // An accented letter has two spellings, and a line break too.
  const spellings = new Set([query.normalize(), query.normalize('NFD')]);
  const literal = [...spellings].map((text) => escapeRegExp(text).replace(/\r?\n/g, '\\r?\\n')).join('|');
  // Krate's own server takes Go's way of ignoring case.
  const source = regex ? query.replace(/^\(\?i\)/, '') : literal;
  const flags = `gm${caseSensitive && !(regex && source !== query) ? '' : 'i'}${regex && /\\p\{/i.test(query) ? 'u' : ''}`;
  try {
    return new RegExp(source, flags);
  } catch (error) {
    throw new ToolError(
      'VALIDATION',
      `query is no JavaScript regular expression: ${messageOf(error).split(': ').at(-1)}. Fix it, or leave out regex.`,
    );
  }
}

/** Searches the text as a caller may see it, so that a hidden value cannot be guessed piece by piece. */
export function searchText(sources: Sources, paths: string[], args: TextQuery): Matches {
  const [pattern, page, masking] = [patternOf(args), new HitPage(args), sources.project.masking()];
  const search = (): void => {
    for (const path of paths) {
      const text = MEDIA_FILE.test(path) ? '' : masking.text(sources.readText(path) ?? '', true);
      const positionOf = positionsIn(text);
      let lines: string[] | undefined;
      for (const { index, 0: found } of text.matchAll(pattern)) {
        if (found !== '') page.add(path, (lines ??= linesOf(text)), ...positionOf(index), {});
        if (page.isFull) return;
      }
    }
  };
  try {
    runInNewContext('search()', { search }, { timeout: args.regex ? LONGEST_SEARCH_MS : undefined });
  } catch (error) {
    if (errnoOf(error) !== 'ERR_SCRIPT_EXECUTION_TIMEOUT') throw error;
    throw new ToolError(
      'VALIDATION',
      'The regular expression took too long. Simplify it, or narrow the search with glob.',
    );
  }
  return { query: args.query, matches: page.hits, ...page.more() };
}
