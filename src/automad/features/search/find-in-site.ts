import type { Call } from '../../../common/call.js';
import { ToolError } from '../../../common/errors.js';
import { firstFew, pageOf } from '../../../common/paging.js';
import type { Freshness } from '../../backend/documents.js';
import { mapDocumentTexts, type PlacedText } from '../../content/document-texts.js';
import type { ContentContext } from '../../content/escaping.js';
import { Query, type QueryArguments } from '../../content/query.js';
import { visibleText } from '../../content/visible-text.js';
import {
  type Document,
  type DocumentRef,
  type Fields,
  type PageState,
  type PageUrl,
  readable,
  stateOf,
} from '../../model/document.js';
import { readDocument } from '../../steps/open-document.js';
import type { AutomadSite } from '../../steps/site.js';

export const MOST_NAMED = 20;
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
  /** Visitors still get a match, which the waiting draft no longer has. */
  onlyPublished: boolean;
}

interface SeenText extends PlacedText {
  visible: string;
}

/** The folder store hands out the same `fields` for as long as a file is unchanged. */
const textCache = new WeakMap<Fields, SeenText[]>();

function textsOf(fields: Fields, context: ContentContext): SeenText[] {
  let texts = textCache.get(fields);
  if (!texts) {
    const found: SeenText[] = (texts = []);
    mapDocumentTexts(fields, context, (text) => {
      if (text.source) found.push({ ...text, visible: visibleText(text) });
      return text.source;
    });
    textCache.set(fields, texts);
  }
  return texts;
}

export function queryOf(args: QueryArguments): Query {
  if (args.query.trim() === '') throw new ToolError('VALIDATION', 'query is blank. Say what to look for.');
  return new Query(args);
}

/** The pages that are worth reading, where a live site can tell. Undefined means all. */
export async function candidatePages(
  site: AutomadSite,
  args: QueryArguments,
): Promise<PageUrl[] | undefined> {
  return args.is_regex ? undefined : site.backend.findPages(args.query);
}

/** Reads pages, and with `siteWide` the shared data and components too, and matches their texts. */
export async function scan(
  site: AutomadSite,
  query: Query,
  { urls, siteWide, recent }: { urls?: PageUrl[]; siteWide: boolean } & Freshness,
  call: Call,
): Promise<Scanned[]> {
  const refs = siteWide ? (['shared', 'components'] as const) : [];
  const [version, pages, ...others] = await Promise.all([
    site.backend.version(),
    site.backend.readPages(urls, call),
    ...refs.map((ref) => readDocument(site, ref, { recent })),
  ]);
  const documents = [
    ...refs.flatMap((ref, at) => (others[at] ? { ref, document: others[at] } : [])),
    ...pages.map((page) => ({ ref: page.url, document: page })),
  ];
  const texts = documents.map(({ document }) => textsOf(document.fields, { version }));
  const behindDrafts = documents.map(({ document }) => {
    const published = document.draft && readable(document.published);
    return published ? textsOf(published, { version }) : [];
  });
  const match = (): Scanned[] =>
    documents.map(({ ref, document }, at) => {
      const hits: Hit[] = [];
      for (const text of texts[at]!) {
        const matches = query.matches(text.visible);
        if (matches.length > 0) hits.push({ text, matches });
      }
      const count = hits.reduce((sum, hit) => sum + hit.matches.length, 0);
      const onlyPublished =
        count === 0 && behindDrafts[at]!.some(({ visible }) => query.matches(visible).length > 0);
      return { ref, document, hits, count, onlyPublished };
    });
  return query.guarded(
    match,
    texts.reduce((sum, { length }) => sum + length, 0),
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
  hits: { field: string; block_id?: string; context: string }[];
}

export interface SearchReply {
  total?: number;
  matches?: number;
  /** In place of those two, when not all pages that may match were read. */
  about_total?: number;
  results: SearchRow[];
  next?: number;
  note?: string;
}

function rowOf({ ref, document, hits, count }: Scanned): SearchRow {
  return {
    url: ref,
    state: document.draft && stateOf(document),
    count,
    hits: hits
      .slice(0, HITS_SHOWN)
      .map((hit) => ({ field: hit.text.field, block_id: hit.text.blockId, context: excerpt(hit) })),
  };
}

export async function findInSite(
  args: QueryArguments & { offset?: number; limit?: number },
  site: AutomadSite,
  call: Call,
): Promise<SearchReply> {
  const { offset = 0, limit = USUAL_LIMIT } = args;
  const query = queryOf(args);
  const candidates = await candidatePages(site, args);
  // Each page of a live site costs a request, so of many candidates only those for this reply are read.
  if (candidates && candidates.length > limit) {
    const urls = candidates.slice(offset, offset + limit);
    const found = (await scan(site, query, { urls, siteWide: offset === 0, recent: true }, call)).filter(
      ({ count }) => count > 0,
    );
    const next = offset + limit < candidates.length ? offset + limit : undefined;
    return { about_total: candidates.length, results: found.map(rowOf), next };
  }
  const scanned = await scan(site, query, { urls: candidates, siteWide: true, recent: true }, call);
  const found = scanned.filter(({ count }) => count > 0);
  const { total, items, next } = pageOf(found, offset, limit);
  return {
    total,
    matches: found.reduce((sum, { count }) => sum + count, 0),
    results: items.map(rowOf),
    next,
    note: onlyPublishedNote(scanned),
  };
}
