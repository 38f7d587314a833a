import type { AtomicPlan, Planning, Step } from '../../../changes/plan.js';
import { ToolError } from '../../../common/errors.js';
import { firstFew } from '../../../common/paging.js';
import { MOST_TITLE_CHARACTERS } from '../../content/limits.js';
import { isPage, type PageUrl, textOf } from '../../model/document.js';
import { ancestorsOf } from '../../model/page-urls.js';
import type { AutomadSite } from '../../steps/site.js';
import { type Language, languageCode, type Pair, readLanguage } from './language.js';
import { isDue, joinedPassages, longId, type Use, usesByText } from './list-passages.js';
import { faultOf } from './marks.js';
import type { Passage } from './merge-texts.js';
import { updatesOf } from './translation.js';
import { type Write, writesFor } from './write-translation.js';

const SHORTEST_ID = 4;
const PAGES_NAMED = 12;

export interface TranslateArguments {
  language: string;
  passages?: Record<string, string>;
  publish?: boolean;
}

export interface TranslateReply {
  ok: boolean;
  translated: number;
  /** The passages that site.translations still gives. */
  remaining: number;
  refused?: { id: string; code: 'VALIDATION'; message: string }[];
  /** How many pages, private ones included. */
  pages_published: number;
  /** Why visitors do not get some of them all the same. */
  out_of_reach?: string;
  drafts?: { pages?: string[]; why: string }[];
}

/** Finds the uses of the one passage whose id starts like this. */
function finder(uses: Use[]): (id: string) => Use[] {
  const byStart = new Map<string, [id: string, use: Use][]>();
  for (const use of uses) {
    const id = longId(use);
    const start = id.slice(0, SHORTEST_ID);
    if (!byStart.has(start)) byStart.set(start, []);
    byStart.get(start)!.push([id, use]);
  }
  return (id) => {
    const found = (byStart.get(id.slice(0, SHORTEST_ID)) ?? []).filter(([long]) => long.startsWith(id));
    return found.every(([long]) => long === found[0]![0]) ? found.map(([, use]) => use) : [];
  };
}

function refusalOf(text: string, uses: Use[]): string | undefined {
  const [first] = uses;
  if (!first) return 'No passage has this id: it has changed since. Get site.translations again.';
  if (uses.every(({ status, byHand }) => status === 'current' && byHand !== undefined))
    return 'A person has translated or corrected it, and that stays. To change it, edit the page.';
  if (text.length > MOST_TITLE_CHARACTERS + 10 * first.text.length)
    return 'It is far longer than its source.';
  return faultOf(text, first);
}

function draftsAmong(writes: Write[]): TranslateReply['drafts'] {
  const drafts = [...new Set(writes.flatMap(({ why }) => why ?? []))].map((why) => ({
    pages: firstFew(
      writes.flatMap((write) => (write.why === why ? write.ref : [])),
      PAGES_NAMED,
    ),
    why,
  }));
  return drafts.length > 0 ? drafts : undefined;
}

/** Visitors reach no page below one that was never published. */
function outOfReach({ pages }: Language, published: Set<PageUrl>): string | undefined {
  const hides = (url: PageUrl): boolean =>
    !published.has(url) && !pages.get(url)?.open && !pages.get(url)?.private;
  const hiding = firstFew([...new Set([...published].flatMap(ancestorsOf))].filter(hides), PAGES_NAMED);
  return hiding && `Visitors get nothing below ${hiding.join(', ')} until that is published too.`;
}

export async function planTranslate(
  { passages = {}, publish, ...args }: TranslateArguments,
  site: AutomadSite,
  planning: Planning,
): Promise<AtomicPlan<Step, TranslateReply, Omit<TranslateReply, 'ok'>>> {
  const language = await readLanguage(site, languageCode(args.language), planning);
  const present = updatesOf(language);
  const find = finder([...usesByText(present).values()].flat());
  const joined = joinedPassages(present);
  const accepted = new Map<string, { text: string; revises: boolean }>();
  const refused: NonNullable<TranslateReply['refused']> = [];
  const wanted = new Set<string>();
  const sent = Object.entries(passages).flatMap(([id, text]) => {
    const ids = joined.get(id) ?? [id];
    const lines = ids.length > 1 ? text.trim().split(/\s*\n\s*/) : [text];
    const all = ids.map((one, at) => ({ uses: find(one), text: lines[at] ?? '' }));
    const faults = all.flatMap((line, at) => {
      const fault = refusalOf(line.text, line.uses);
      return fault ? `${ids.length > 1 ? `Line ${at + 1}: ` : ''}${fault}` : [];
    });
    const message =
      lines.length === ids.length
        ? faults[0]
        : `It has ${lines.length} lines, and its source ${ids.length}. Translate line by line, or get single passages with joined: false.`;
    if (message) refused.push({ id, code: 'VALIDATION', message });
    return message ? [] : all;
  });
  for (const { uses, text } of sent) {
    const due = uses.filter(isDue);
    accepted.set(longId(uses[0]!), { text, revises: due.length === 0 });
    // A page without a translation gets one, but not for a "Read more" that was meant for another page.
    const isOnlyOnNew = due.every(({ page }) => page && !page.url);
    for (const { page } of isOnlyOnNew ? due : []) wanted.add(page!.pair.source.ref);
  }
  if (accepted.size === 0 && refused.length > 0)
    throw new ToolError(
      'VALIDATION',
      firstFew(
        refused.map(({ id, message }) => `${id}: ${message}`),
        10,
      )!.join('\n'),
    );

  const needed = new Set([...wanted].flatMap((url) => [url, ...ancestorsOf(url)]));
  const added = new Set<Pair>(language.pairs.filter(({ source }) => needed.has(source.ref)));
  const translationOf = (passage: Passage, pair?: Pair): string | undefined => {
    const given = accepted.get(longId(passage));
    const applies = passage.status !== 'current' || (given?.revises && passage.byHand === undefined);
    return applies && (!pair || pair.target || added.has(pair)) ? given?.text : undefined;
  };
  // Any page may link to a new one.
  const touched = new Set(sent.flatMap(({ uses }) => uses.map(({ page }) => page)));
  const untouched = added.size > 0 ? [] : present.pages.filter((page) => !touched.has(page));
  const settled = new Map(untouched.map((page) => [page.pair, page]));
  const updates = updatesOf(language, { added, translationOf, settled });
  const untitled = updates.pages.find(({ url, fields }) => url && textOf(fields['title']) === '0');
  if (untitled)
    throw new ToolError(
      'VALIDATION',
      `The title of ${untitled.url} cannot be "0", which Automad takes for none.`,
    );
  const writes = await writesFor(site, language, updates, publish);
  const published = new Set(writes.flatMap(({ ref, why }) => (why || !isPage(ref) ? [] : ref)));
  const outcome = {
    translated: accepted.size,
    remaining: [...usesByText(updates).values()].filter((uses) => uses.some(isDue)).length,
    refused: refused.length > 0 ? refused.slice(0, 100) : undefined,
    pages_published: published.size,
    out_of_reach: outOfReach(language, published),
    drafts: draftsAmong(writes),
  };
  return {
    summary: `Translate ${accepted.size} ${accepted.size === 1 ? 'passage' : 'passages'} into ${language.code}`,
    target: language.home,
    preview: outcome,
    steps: writes.flatMap(({ step }) => step ?? []),
    reply: () => ({ ok: refused.length === 0, ...outcome }),
  };
}
