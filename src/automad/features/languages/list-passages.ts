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
const LONGEST_ID = 12;
const MOST_LINES = 25;
const LONGEST_JOINED = 4000;
const JOINED_ID = 6;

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

interface Due {
  /** The uses that its lines stand for. */
  lines: Use[];
  offset: number;
}

/** Offsets count all passages, so that they hold whether or not the earlier ones have been translated. */
function dueAmong(uses: Use[][]): Due[] {
  return uses.flatMap((all, offset) => {
    const use = all.find(isDue);
    return use ? { lines: [use], offset } : [];
  });
}

const textOf = ({ lines }: Due): string => lines.map(({ text }) => text).join('\n');
const joinedId = (due: Due): string => digest(`joined\n${textOf(due)}`, JOINED_ID);

/** Each page's passages as the lines of one, or of a few. Most are shorter than the JSON around them. */
function joinedByPage(due: Due[]): Due[] {
  const joined: Due[] = [];
  for (const one of due) {
    const last = joined.at(-1);
    const isOpen = last && last.lines.length < MOST_LINES && textOf(last).length < LONGEST_JOINED;
    if (isOpen && last.lines[0]!.page === one.lines[0]!.page) last.lines.push(...one.lines);
    else joined.push({ ...one, lines: [...one.lines] });
  }
  return joined;
}

/** A page is not whole without the components. */
function usesOn(page: PageUpdate, { components }: Updates): Use[][] {
  return [...usesByText({ pages: [page], components }).values()];
}

/** By each id that a joined passage can have now, the ids of its lines. */
export function joinedPassages(updates: Updates): Map<string, string[]> {
  const scopes = [[...usesByText(updates).values()], ...updates.pages.map((page) => usesOn(page, updates))];
  return new Map(
    scopes
      .flatMap((uses) => joinedByPage(dueAmong(uses)))
      .map((due) => [joinedId(due), due.lines.map(longId)]),
  );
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
  args: { language: string; url?: string; offset?: number; limit?: number; joined?: boolean },
  site: AutomadSite,
  call: Call,
): Promise<TranslationList> {
  const language = await readLanguage(site, languageCode(args.language), call);
  const updates = updatesOf(language);
  const pages = args.url === undefined ? updates.pages : await pagesAt(site, language, updates, args.url);
  const uses = usesByText(updates);
  const length = idLength(uses);
  const idOf = (use: Use): string => longId(use).slice(0, length);
  const inScope = args.url === undefined ? [...uses.values()] : usesOn(pages[0]!, updates);
  const due = dueAmong(inScope);
  const rest = (args.joined ? joinedByPage(due) : due).filter(({ offset }) => offset >= (args.offset ?? 0));
  const rows = rest.map((one, at) => {
    const { page } = one.lines[0]!;
    const isFirst = at === 0 || rest[at - 1]!.lines[0]!.page !== page;
    return {
      id: args.joined ? joinedId(one) : idOf(one.lines[0]!),
      text: textOf(one),
      url: isFirst ? (page?.pair.source.ref ?? 'components') : undefined,
    };
  });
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
