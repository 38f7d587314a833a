import type { Call } from '../../../common/call.js';
import { firstFew, pageOf } from '../../../common/paging.js';
import { type Freshness, RECENT } from '../../backend/documents.js';
import {
  type Document,
  type DocumentRef,
  type Fields,
  type PageState,
  type PageUrl,
  readable,
  stateOf,
} from '../../model/document.js';
import { isBareRedirect } from '../../model/redirects.js';
import { readDocument } from '../../steps/open-document.js';
import type { AutomadSite } from '../../steps/site.js';
import { type CaptionHit, findInCaptions } from './captions.js';
import {
  candidatePages,
  type Place,
  type Search,
  type SearchArguments,
  searchOf,
  withUnsearchedPages,
} from './search-scope.js';
import { type SeenText, seenTextsOf, visibleTextsOf } from './seen-texts.js';

export const MOST_NAMED = 20;
const SITE_WIDE = ['shared', 'components'] as const;
const USUAL_LIMIT = 20;
const HITS_SHOWN = 3;
const CONTEXT_CHARACTERS = 40;
const LONGEST_MATCH_SHOWN = 120;

export interface Hit {
  text: SeenText;
  matches: RegExpExecArray[];
}

export interface Scanned {
  ref: DocumentRef;
  document: Document;
  hits: Hit[];
  count: number;
  /** The matches in links, where only text was asked for. */
  inLinks: number;
  /** Visitors still get a match, which the waiting draft no longer has. */
  onlyPublished: boolean;
}

/** Reads pages, and with `siteWide` the shared data and components too, and matches their texts. */
export async function scan(
  site: AutomadSite,
  { query, place }: Search,
  { urls, siteWide, recent }: { urls?: PageUrl[]; siteWide: boolean } & Freshness,
  call: Call,
): Promise<Scanned[]> {
  const refs = siteWide ? SITE_WIDE : [];
  const [version, pages, ...others] = await Promise.all([
    site.backend.version(),
    site.backend.readPages(urls, call),
    ...refs.map((ref) => readDocument(site, ref, { recent })),
  ]);
  const documents = [
    ...refs.flatMap((ref, at) => (others[at] ? { ref, document: others[at] } : [])),
    ...pages.flatMap((page) =>
      place === 'text' && isBareRedirect(page) ? [] : { ref: page.url, document: page },
    ),
  ];
  const textsOf = (fields: Fields | undefined, where: Place): string[] =>
    fields ? visibleTextsOf(fields, where, { version }) : [];
  const texts = documents.map(({ document: { fields, draft, published } }) => ({
    shown: textsOf(fields, place),
    links: textsOf(place === 'text' ? fields : undefined, 'links'),
    behindDraft: textsOf(draft && readable(published), place),
  }));
  const hasMatch = (text: string): boolean => query.matches(text).length > 0;
  const match = (): Scanned[] =>
    documents.map(({ ref, document }, at) => {
      const { shown, links, behindDraft } = texts[at]!;
      const hits = (shown.some(hasMatch) ? seenTextsOf(document.fields, place, { version }) : [])
        .map((text) => ({ text, matches: query.matches(text.visible) }))
        .filter(({ matches }) => matches.length > 0);
      const count = hits.reduce((sum, hit) => sum + hit.matches.length, 0);
      const inLinks = links.flatMap((text) => query.matches(text)).length;
      return {
        ref,
        document,
        hits,
        count,
        inLinks,
        onlyPublished: count === 0 && behindDraft.some(hasMatch),
      };
    });
  return query.guarded(
    match,
    texts.reduce((sum, { shown }) => sum + shown.length, 0),
  );
}

export function named(refs: string[]): string {
  return firstFew(refs, MOST_NAMED)?.join(', ') ?? '';
}

export function onlyPublishedNote(scanned: Scanned[]): string | undefined {
  const refs = scanned.flatMap(({ ref, onlyPublished }) => (onlyPublished ? ref : []));
  if (refs.length === 0) return undefined;
  return `The published version of ${named(refs)} matches, but its waiting draft does not. Publish or discard the draft first.`;
}

/** Visitors may still get a match that was not found. */
export async function hiddenVersionsNote({ backend }: AutomadSite): Promise<string | undefined> {
  const pages = backend.behindDrafts ? await backend.listPages(RECENT) : [];
  const urls = pages.flatMap(({ url, state }) => (state === 'draft' ? url : []));
  if (urls.length === 0) return undefined;
  return `Of ${named(urls)}, only the waiting draft was searched. A live site hides the published version behind it.`;
}

export function leftInLinks(scanned: Scanned[]): { left_in_links?: number; note?: string } {
  const holders = scanned.filter(({ inLinks }) => inLinks > 0);
  if (holders.length === 0) return {};
  return {
    left_in_links: holders.reduce((sum, { inLinks }) => sum + inLinks, 0),
    note: `Matching link targets and files are left out in ${named(holders.map(({ ref }) => ref))}. Pass in: "all" to take them in.`,
  };
}

function excerpt({ text: { visible }, matches: [match] }: Hit): string {
  const start = Math.max(0, match!.index - CONTEXT_CHARACTERS);
  const end = match!.index + Math.min(match![0].length, LONGEST_MATCH_SHOWN) + CONTEXT_CHARACTERS;
  const shown = `${start > 0 ? '…' : ''}${visible.slice(start, end)}${end < visible.length ? '…' : ''}`;
  return shown.replace(/\p{Surrogate}/gu, '');
}

interface SearchRow {
  url: DocumentRef;
  state?: PageState;
  count: number;
  hits: { field: string; block_id?: string; context: string; unseen?: boolean }[];
}

interface CaptionRow {
  url?: PageUrl;
  filename: string;
  caption: string;
}

function captionRows(hits: CaptionHit[]): CaptionRow[] | undefined {
  const rows = hits.map(({ url, file }) => ({ url, filename: file.name, caption: file.caption }));
  return rows.length > 0 ? rows.slice(0, MOST_NAMED) : undefined;
}

export interface SearchReply {
  total?: number;
  matches?: number;
  /** In place of those two, when not all pages that may match were read. */
  about_total?: number;
  results: SearchRow[];
  /** The photos whose caption matches. */
  captions?: CaptionRow[];
  next?: number;
  left_in_links?: number;
  note?: string;
}

function rowOf({ ref, document, hits, count }: Scanned): SearchRow {
  return {
    url: ref,
    state: document.draft && stateOf(document),
    count,
    hits: hits.slice(0, HITS_SHOWN).map((hit) => ({
      field: hit.text.field,
      block_id: hit.text.blockId,
      context: excerpt(hit),
      unseen: hit.text.unseen,
    })),
  };
}

export async function findInSite(
  args: SearchArguments & { offset?: number; limit?: number },
  site: AutomadSite,
  call: Call,
): Promise<SearchReply> {
  const { offset = 0, limit = USUAL_LIMIT } = args;
  const search = searchOf(args);
  const searching = candidatePages(site, args, search.place);
  // A call reads each document once, so on a live site these travel beside Automad's search and not after it.
  for (const ref of offset === 0 ? SITE_WIDE : []) readDocument(site, ref, RECENT).catch(() => {});
  const candidates = await searching;
  // Each page of a live site costs a request, so of many candidates only those for this reply are read.
  if (candidates && candidates.length > limit) {
    const urls = candidates.slice(offset, offset + limit);
    const scanned = await scan(site, search, { urls, siteWide: offset === 0, recent: true }, call);
    const found = scanned.filter(({ count }) => count > 0);
    const next = offset + limit < candidates.length ? offset + limit : undefined;
    const captions = captionRows(await findInCaptions(site, search, scanned));
    return {
      about_total: candidates.length,
      results: found.map(rowOf),
      captions,
      next,
      ...leftInLinks(scanned),
    };
  }
  // That costs requests, so it is done only before saying that nothing was found.
  const urls = candidates?.length === 0 ? await withUnsearchedPages(site, args, candidates) : candidates;
  const scanned = await scan(site, search, { urls, siteWide: true, recent: true }, call);
  const found = scanned.filter(({ count }) => count > 0);
  const { total, items, next } = pageOf(found, offset, limit);
  const { left_in_links, note } = leftInLinks(scanned);
  const captions = await findInCaptions(site, search, scanned);
  return {
    total,
    matches: found.reduce((sum, { count }) => sum + count, captions.flatMap(({ matches }) => matches).length),
    results: items.map(rowOf),
    captions: offset === 0 ? captionRows(captions) : undefined,
    next,
    left_in_links,
    note:
      [onlyPublishedNote(scanned), total === 0 && (await hiddenVersionsNote(site)), note]
        .filter(Boolean)
        .join(' ') || undefined,
  };
}
