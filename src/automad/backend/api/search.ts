import { ToolError } from '../../../common/errors.js';
import { escapeRegExp } from '../../../common/find-replace.js';
import { log } from '../../../common/log.js';
import { type DocumentRef, isPage, type PageUrl } from '../../model/document.js';
import type { ApiSession } from './session.js';

const LONGEST_PATTERN_TEXT = 80;
// These patterns may match more than a reader would, and never less. Automad runs them on bytes.
const TAG = String.raw`<!--.*?-->|<[^<>"']*(?:(?:"[^"]*"|'[^']*')[^<>"']*)*>`;
const ENTITY = String.raw`&(?:amp;)?#?\w+;?`;
const NUMBERED_ENTITY = String.raw`&(?:amp;)?#\w+;?`;
const WIDE_SPACES = Array.from(
  '\u00a0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a\u2028\u2029\u202f\u205f\u3000\ufeff',
);
/** Letters that have a third case. */
const VARIANTS = ['sſ', 'k\u212a', 'σς', 'ßẞ', 'μµ', 'å\u212b', 'ω\u2126'].map((all) => Array.from(all));

/** Automad folds the case of ASCII only, so other letters need each case spelled out. */
function spellings(character: string): string {
  if (character === ' ') return `(?:\\s|${WIDE_SPACES.join('|')}|${ENTITY}|${TAG})+`;
  const lower = character.toLowerCase();
  const cases = [
    character,
    lower,
    character.toUpperCase(),
    ...(VARIANTS.find((all) => all.includes(lower)) ?? []),
  ];
  const forms = new Set(cases.flatMap((form) => [form, form.normalize('NFD')]));
  if (/[a-z\d]/i.test(character)) return `(?:${[...forms].join('|')}|${NUMBERED_ENTITY})`;
  // An accent can be an entity of its own, behind a plain letter.
  const [base, accent] = character.normalize('NFD');
  const accented = accent ? `(?:${escapeRegExp(base!)})?(?:${ENTITY})+` : ENTITY;
  return `(?:${[...forms].map(escapeRegExp).join('|')}|${accented})`;
}

function patternOf(text: string): string {
  const characters = Array.from(text.normalize().trim().replace(/\s+/g, ' ')).slice(0, LONGEST_PATTERN_TEXT);
  return characters.map(spellings).join(`(?:${TAG})*`);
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

/** The pages that may hold any of these texts. */
export async function searchPages(session: ApiSession, texts: string[]): Promise<PageUrl[] | undefined> {
  // Automad puts the pattern between two that want white space nearby. Branches that never match take those on.
  const pattern = ['(?!)', ...new Set(texts.map(patternOf)), '(?!)'].join('|');
  return (await searchDocuments(session, pattern))?.filter(isPage);
}
