import { ToolError } from '../../../common/errors.js';
import { escapeRegExp } from '../../../common/find-replace.js';
import { log } from '../../../common/log.js';
import { type DocumentRef, isPage, type PageUrl } from '../../model/document.js';
import type { ApiSession } from './session.js';

const LONGEST_PATTERN_TEXT = 80;
const INLINE_TAGS = '(?:<[^<>]*>)*';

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

/** The documents whose drafts match a pattern. It only searches: Automad's replace can empty a page. */
export async function searchDocuments(
  session: ApiSession,
  searchValue: string,
): Promise<DocumentRef[] | undefined> {
  try {
    const { data } = await session.read('search/search-replace', {
      searchValue,
      isRegex: true,
      isCaseSensitive: false,
    });
    return (Array.isArray(data) ? (data as { url: PageUrl | null }[]) : []).map(({ url }) => url ?? 'shared');
  } catch (error) {
    // One malformed block anywhere breaks Automad's search for the whole site.
    if (!(error instanceof ToolError) || !error.message.startsWith('Automad failed')) throw error;
    log('warn', error.message);
    return undefined;
  }
}

export async function searchPages(session: ApiSession, text: string): Promise<PageUrl[] | undefined> {
  const characters = Array.from(text.normalize().trim().replace(/\s+/g, ' ')).slice(0, LONGEST_PATTERN_TEXT);
  // Automad reports a hit only near white space, unless the pattern itself reaches out to some.
  const pattern = `\\S*?${characters.map(spellings).join(INLINE_TAGS)}\\S*`;
  return (await searchDocuments(session, pattern))?.filter(isPage);
}
