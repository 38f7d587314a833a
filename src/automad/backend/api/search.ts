import { ToolError } from '../../../common/errors.js';
import { escapeRegExp } from '../../../common/find-replace.js';
import { log } from '../../../common/log.js';
import type { PageUrl } from '../../model/document.js';
import type { PageMatch } from '../backend.js';
import type { ApiSession } from './session.js';

const LONGEST_PATTERN_TEXT = 80;
const INLINE_TAGS = '(?:<[^<>]*>)*';

interface FileResult {
  url: PageUrl | null;
  fieldResultsArray: { field: string; context: string; matches: string[] }[];
}

/** Automad matches bytes and folds ASCII only, so other letters need both cases spelled out. */
function spellings(character: string): string {
  if (/\s/.test(character)) return '(?:\\s|&nbsp;|\u00a0|<br>)+';
  if (/^[\w/-]$/.test(character)) return character;
  const forms = [character.toLowerCase(), character.toUpperCase()].flatMap((form) => [
    form.normalize('NFC'),
    form.normalize('NFD'),
  ]);
  return `(?:&(?:amp;)?#?\\w+;|${[...new Set(forms)].map(escapeRegExp).join('|')})`;
}

/** Uses Automad's search route to search only: its replace can empty a page. */
export async function searchPages(session: ApiSession, text: string): Promise<PageMatch[] | undefined> {
  const characters = Array.from(text.normalize().trim().replace(/\s+/g, ' ')).slice(0, LONGEST_PATTERN_TEXT);
  // Automad reports a hit only near white space, unless the pattern itself reaches out to some.
  const searchValue = `\\S*?${characters.map(spellings).join(INLINE_TAGS)}\\S*`;
  try {
    const { data } = await session.read('search/search-replace', {
      searchValue,
      isRegex: true,
      isCaseSensitive: false,
    });
    return (Array.isArray(data) ? (data as FileResult[]) : []).flatMap(({ url, fieldResultsArray }) => {
      const fields = fieldResultsArray.map(({ field, context, matches }) => ({
        name: field,
        context,
        count: matches.length,
      }));
      return url ? { url, fields } : [];
    });
  } catch (error) {
    // One malformed block anywhere breaks Automad's search for the whole site.
    if (!(error instanceof ToolError) || !error.message.startsWith('Automad failed')) throw error;
    log('warn', error.message);
    return undefined;
  }
}
