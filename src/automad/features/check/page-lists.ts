import { filterFor } from '../../content/plain-text.js';
import { type Fault, quoted, todo } from '../../../audit/rules.js';
import { placeAt } from '../../../audit/source-search.js';
import { nearMatches } from '../../../common/near-matches.js';
import { type Fields, isOn, textOf } from '../../model/document.js';
import type { PageSummary } from '../../model/page-summary.js';
import { parentUrl } from '../../model/page-urls.js';
import type { Placed } from './stored-rules.js';
import type { Themes } from './themes.js';

/** Other patterns are taken to match: PCRE is not JavaScript, and a pattern can take forever. */
const PLAIN_PATTERN = /^[\w|^$. -]*$/;

/** One setting of a page list: the pages that it lets through, and the values that would let some through. */
interface Sieve {
  key: string;
  keeps(page: PageSummary): boolean;
  offers(page: PageSummary): string | string[];
  instead?: unknown;
}

function matching(key: string, pattern: string, valueOf: (page: PageSummary) => string): Sieve {
  const regex = new RegExp(PLAIN_PATTERN.test(pattern) && !/[$^][$^]/.test(pattern) ? pattern : '', 'i');
  return { key, keeps: (page) => regex.test(valueOf(page)), offers: valueOf };
}

/** As Automad's Pagelist applies them. Without `own`, what depends on the page that shows the list is left out. */
function sievesOf(options: Fields, own: PageSummary | undefined): Sieve[] {
  const [type, filter, template, matchUrl] = ['type', 'filter', 'template', 'matchUrl'].map((key) =>
    textOf(options[key]),
  );
  const context = textOf(options['context']) || own?.url;
  const parentOf = ({ url }: PageSummary): string => (url === '/' ? '' : parentUrl(url));
  const byType = (keeps: Sieve['keeps']): Sieve => ({ key: 'type', keeps, offers: () => [] });
  const sieves: (Sieve | false | '' | undefined)[] = [
    type === 'children' &&
      context && { key: 'context', keeps: (page) => parentOf(page) === context, offers: parentOf },
    type === 'related' &&
      own &&
      byType((page) => page !== own && page.tags.some((tag) => own.tags.includes(tag))),
    type === 'siblings' && own && byType((page) => parentOf(page) === parentOf(own)),
    isOn(options['excludeCurrent']) && {
      key: 'excludeCurrent',
      keeps: (page) => page !== own,
      offers: () => [],
      instead: false,
    },
    filter && {
      key: 'filter',
      keeps: ({ tags }) => tags.map(filterFor).includes(filter),
      offers: ({ tags }) => tags,
    },
    template && matching('template', template, (page) => page.template),
    matchUrl && matching('matchUrl', matchUrl, (page) => page.url),
    isOn(options['excludeHidden'] ?? true) && {
      key: 'excludeHidden',
      keeps: (page) => !page.hidden,
      offers: () => [],
      instead: false,
    },
  ];
  return type === 'breadcrumbs' ? [] : sieves.filter((sieve) => !!sieve);
}

/** The setting that leaves a page list empty, and a value that would not. */
export interface EmptyList {
  key: string;
  wanted: unknown;
  fault: Fault;
}

function emptied(key: string, value: unknown, wanted: unknown, offers: string[]): EmptyList {
  const hint =
    offers.length > 0 ? `Pages are found with ${offers.slice(0, 10).map(quoted).join(', ')}.` : undefined;
  const message = `The page list is empty: no page passes its ${key}, ${quoted(String(value))}.`;
  return {
    key,
    wanted,
    fault: { rule: 'site/empty-list', message, hint, repair: { data: { [key]: wanted } } },
  };
}

export function emptyList(options: Fields, pages: PageSummary[], own?: PageSummary): EmptyList | undefined {
  const sieves = sievesOf(options, own);
  let toSkip = Number(options['offset']) || 0;
  // Most lists find a page at once, and every page of a large site may have one.
  if (pages.some((page) => sieves.every((sieve) => sieve.keeps(page)) && toSkip-- <= 0)) return undefined;
  let left = pages;
  for (const sieve of sieves) {
    const kept = left.filter((page) => sieve.keeps(page));
    if (kept.length === 0) {
      const { key, instead } = sieve;
      const given = textOf(options[key]);
      const offers = [...new Set(left.flatMap((page) => sieve.offers(page)))].filter(Boolean);
      const near = given ? nearMatches(given.replace(/\.php$/, ''), offers)[0] : undefined;
      const value = key === 'context' ? given || own?.url : (options[key] ?? true);
      return emptied(key, value, instead ?? near ?? todo(`a ${key} that finds pages`), offers);
    }
    left = kept;
  }
  return Number(options['offset']) >= left.length ? emptied('offset', options['offset'], 0, []) : undefined;
}

/** A theme may well list the children of a page that has none, so only what it spells out is judged. */
export function* emptyListsOf(themes: Themes, pages: PageSummary[]): Generator<Placed> {
  for (const { options, source } of themes.pageLists()) {
    const named = ['type', 'context', 'filter', 'template'].map((key) => [
      key,
      options[key]?.text.replace(/^false$/, ''),
    ]);
    const empty = emptyList({ ...Object.fromEntries(named), excludeHidden: false }, pages);
    const value = empty && options[empty.key];
    if (!empty || !value) continue;
    const repair = { find: value.text, replace: String(empty.wanted) };
    yield { fault: { ...empty.fault, repair }, place: placeAt(source, value.start) };
  }
}
