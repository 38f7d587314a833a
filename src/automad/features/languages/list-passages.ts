import type { Call } from '../../../common/call.js';
import { ToolError } from '../../../common/errors.js';
import { firstFew, pageOf } from '../../../common/paging.js';
import { noSuchPage, pageUrl } from '../../steps/open-document.js';
import type { AutomadSite } from '../../steps/site.js';
import { type Language, languageCode, readLanguage } from './language.js';
import { digest } from './ledger.js';
import type { Passage } from './merge-texts.js';
import { type PageUpdate, type Updates, updatesOf } from './translation.js';

/** So that an id whose source has changed is very unlikely to name another passage. */
const IDS_PER_PASSAGE = 50_000;
export const LONGEST_ID = 12;

/** One use of a passage. Without a page, it is in a component. */
export interface Use extends Passage {
  page?: PageUpdate;
}

/** The uses of each source text, in reading order. Equal texts are translated once. */
export function usesByText({ pages, components }: Updates): Map<string, Use[]> {
  const uses = new Map<string, Use[]>();
  const all = [
    ...pages.flatMap((page) => page.passages.map((one) => ({ ...one, page }))),
    ...components.passages,
  ];
  for (const use of all) {
    if (!uses.has(use.text)) uses.set(use.text, []);
    uses.get(use.text)!.push(use);
  }
  return uses;
}

export const isDue = ({ status }: Passage): boolean => status === 'missing' || status === 'outdated';

/** A correction gets an id of its own, so that it is replaced only on purpose, and only as it was seen. */
export function longId({ text, status, byHand }: Passage): string {
  return digest(status === 'corrected' ? `${text}\n${byHand}` : text, LONGEST_ID);
}

function idLength(uses: Map<string, Use[]>): number {
  const ids = [...new Set([...uses.values()].flat().map(longId))];
  let length = Math.max(4, Math.ceil(Math.log(ids.length * IDS_PER_PASSAGE) / Math.log(62)));
  while (new Set(ids.map((id) => id.slice(0, length))).size < ids.length) length++;
  return length;
}

export interface TranslationList {
  /** How many are due, here and in later replies. */
  total: number;
  /** `url` marks where a page begins. */
  passages: { id: string; text: string; url?: string }[];
  corrected?: { id: string; text: string; translation?: string }[];
  next?: number;
  notes?: string[];
}

function notesOn(pages: PageUpdate[], { components }: Updates, hasCorrected: boolean): string[] {
  const named = (test: (update: Updates['components']) => boolean): string | undefined =>
    firstFew([
      ...pages.flatMap((page) => (page.pair.target && test(page) ? page.url! : [])),
      ...(test(components) ? ['the components'] : []),
    ])?.join(', ');
  const behind = named(({ differs, passages }) => differs && !passages.some(isDue));
  const byHand = named(({ needsHand }) => needsHand);
  return [
    behind &&
      `The source of ${behind} has changed in more than words. translate takes that over, even with no passages.`,
    byHand &&
      `A text has changed in the source of ${byHand}, whose translation was given other items or removed by hand. Edit it directly.`,
    hasCorrected &&
      'corrected: a person edited these translations, and their source has changed since. They stay unless you send their ids.',
  ].filter((note) => typeof note === 'string');
}

async function pagesAt(
  site: AutomadSite,
  language: Language,
  { pages }: Updates,
  given: string,
): Promise<PageUpdate[]> {
  const asked = pageUrl(given);
  const url = language.pages.get(asked)?.redirect ?? (asked === '/' ? language.sourceHome : asked);
  const found = pages.filter((page) => page.url === url || page.pair.source.ref === url);
  if (found.length > 0) return found;
  if (!language.pages.has(url)) throw await noSuchPage(site, url);
  throw new ToolError(
    'VALIDATION',
    `${url} is no page of ${language.sourceHome}, and no translation of one in ${language.home}.`,
  );
}

export async function listTranslations(
  args: { language: string; url?: string; offset?: number; limit?: number },
  site: AutomadSite,
  call: Call,
): Promise<TranslationList> {
  const language = await readLanguage(site, languageCode(args.language), call);
  const updates = updatesOf(language);
  const pages = args.url === undefined ? updates.pages : await pagesAt(site, language, updates, args.url);
  const asked = new Set(pages);
  const uses = usesByText(updates);
  const length = idLength(uses);
  const idOf = (use: Use): string => longId(use).slice(0, length);
  // A page is not whole without the components.
  const inScope = [...uses.values()].map((all) => all.filter(({ page }) => !page || asked.has(page)));
  // Offsets count all passages, so that they hold whether or not the earlier ones have been translated.
  const due = inScope.flatMap((all, offset) => {
    const use = all.find(isDue);
    return use ? { use, offset } : [];
  });
  const rest = due.filter(({ offset }) => offset >= (args.offset ?? 0));
  const rows = rest.map(({ use }, at) => ({
    id: idOf(use),
    text: use.text,
    url:
      at > 0 && rest[at - 1]!.use.page === use.page ? undefined : (use.page?.pair.source.ref ?? 'components'),
  }));
  const { items, next } = pageOf(rows, 0, args.limit);
  const corrections = new Map(
    inScope.flat().flatMap((use) => (use.status === 'corrected' ? [[idOf(use), use]] : [])),
  );
  const corrected = pageOf(
    [...corrections].map(([id, { text, byHand }]) => ({ id, text, translation: byHand })),
    0,
    10,
  ).items;
  const notes = notesOn(pages, updates, corrected.length > 0);
  return {
    total: due.length,
    passages: items,
    corrected: corrected.length > 0 ? corrected : undefined,
    next: next && rest[next]!.offset,
    notes: notes.length > 0 ? notes : undefined,
  };
}
