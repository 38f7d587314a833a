import { ToolError } from '../../../common/errors.js';
import { escapeRegExp } from '../../../common/find-replace.js';
import { log } from '../../../common/log.js';
import { type DocumentRef, isPage, type PageUrl } from '../../model/document.js';
import type { ApiSession } from './session.js';

/** For all texts together. PHP finds nothing, and says nothing, if a pattern compiles to more than 64 KB. */
const MOST_CHARACTERS = 120;
// These patterns may match more than a reader would, and never less. Automad runs them on bytes, and PHP gives up
// silently on too much backtracking, so a run of tags can be read in one way only.
const TAG = String.raw`<!--[^-]*(?:-(?!->)[^-]*)*-->|<(?!!--)[^<>"']*(?:(?:"[^"]*"|'[^']*')[^<>"']*)*>`;
const ENTITY = String.raw`&(?:amp;)?#?\w+;?`;
const NUMBERED_ENTITY = String.raw`&(?:amp;)?#\w+;?`;
const WIDE_SPACES = Array.from(
  '\u00a0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a\u2028\u2029\u202f\u205f\u3000\ufeff',
);
const SPACE = `(?:\\s|${WIDE_SPACES.join('|')}|${ENTITY}|${TAG})+`;
/** Letters that have a third case. */
const VARIANTS = ['sſ', 'k\u212a', 'σς', 'ßẞ', 'μµ', 'å\u212b', 'ω\u2126'].map((all) => Array.from(all));

/** Automad folds the case of ASCII only, so other letters need each case spelled out. */
function spellings(character: string): string {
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

/** It finds the first `length` characters of a text. */
function patternOf(text: string, length: number): string {
  const start = Array.from(text.normalize().trim().replace(/\s+/g, ' ')).slice(0, length).join('');
  const words = start.trim().split(' ');
  return words.map((word) => Array.from(word, spellings).join(`(?:${TAG})*`)).join(SPACE);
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
  const branches = texts.map((text) => patternOf(text, Math.ceil(MOST_CHARACTERS / texts.length)));
  // Automad puts the pattern between two that want white space nearby. Branches that never match take those on,
  // and (*THEN) spares PHP fifty tries at each space.
  const pattern = ['(*THEN)(?!)', ...new Set(branches), '(?!)'].join('|');
  return (await searchDocuments(session, pattern))?.filter(isPage);
}
