import { ToolError } from '../../../common/errors.js';
import { didYouMean } from '../../../common/near-matches.js';
import { pageOf } from '../../../common/paging.js';
import type { Version } from '../../backend/rendering.js';
import { fieldInParts, type FittedFields, withinLimit } from '../../content/field-parts.js';
import { shownFields } from '../../content/field-values.js';
import { plainTextOf } from '../../content/plain-text.js';
import {
  type Fields,
  hidesPublished,
  type PageState,
  type PageUrl,
  readable,
  revisionOf,
  stateOf,
  textOf,
} from '../../model/document.js';
import type { PageSummary } from '../../model/page-summary.js';
import { depthOf, isBelow, lastSegment } from '../../model/page-urls.js';
import { withoutRedirects } from '../../model/redirects.js';
import { noSuchPage, type OpenDocument, openPage, pageUrl } from '../../steps/open-document.js';
import type { AutomadSite } from '../../steps/site.js';

export const LIST_STATES = ['published', 'draft', 'unpublished', 'private', 'hidden'] as const;
const COLUMNS = [
  'url',
  'title',
  'template',
  'state',
  'private',
  'hidden',
  'tags',
  'date',
  'redirect',
  'theme',
  'path',
];
const USUAL_COLUMNS = COLUMNS.slice(0, -2);

export interface ListArguments {
  context?: string;
  depth?: number;
  tag?: string;
  state?: (typeof LIST_STATES)[number];
  fields_csv?: string;
  limit?: number;
  offset?: number;
}

function columnsOf(csv: string | undefined): string[] {
  const columns =
    csv
      ?.split(',')
      .map((name) => name.trim())
      .filter(Boolean) ?? USUAL_COLUMNS;
  const unknown = columns.find((name) => !COLUMNS.includes(name));
  if (unknown)
    throw new ToolError(
      'VALIDATION',
      `list has no column "${unknown}".${didYouMean(unknown, COLUMNS)} Columns: ${COLUMNS.join(', ')}.`,
    );
  return [...new Set(['url', ...columns])];
}

function hasState(page: PageSummary, state: ListArguments['state']): boolean {
  if (state === 'private' || state === 'hidden') return page[state];
  return state === 'draft' ? page.state !== 'published' : state === undefined || page.state === state;
}

/** What is usual goes unsaid: published, public, not hidden, no tags. */
function rowOf(page: PageSummary, columns: string[]): Fields {
  const shown: Fields = {
    title: plainTextOf(page.title),
    state: page.state !== 'published' && page.state,
    private: page.private && (page.live ? 'in the draft only' : true),
    tags: page.tags.length > 0 && page.tags.map(plainTextOf),
    date: page.date?.replace(/(?<=^\d{4}-\d\d-\d\d)T.*/, ''),
  };
  const row: Fields = {};
  for (const name of columns) {
    const value = shown[name] ?? page[name as keyof PageSummary];
    if (value) row[name] = value;
  }
  return row;
}

export interface PageList {
  total: number;
  /** Each has the columns that were asked for. */
  pages: Fields[];
  next?: number;
}

export async function listPages(args: ListArguments, site: AutomadSite): Promise<PageList> {
  const columns = columnsOf(args.fields_csv);
  const root = pageUrl(args.context ?? '/');
  const all = await site.backend.listPages();
  if (!all.some((page) => page.url === root)) throw await noSuchPage(site, root);
  const tag = args.tag?.normalize().toLowerCase();
  const pages = withoutRedirects(all).filter(
    (page) =>
      (isBelow(page.url, root) || (page.url === root && args.context === undefined)) &&
      depthOf(page.url) - depthOf(root) <= (args.depth ?? Infinity) &&
      (tag === undefined ||
        page.tags.some((other) => plainTextOf(other).normalize().toLowerCase() === tag)) &&
      hasState(page, args.state),
  );
  const { total, items, next } = pageOf(
    pages.map((page) => rowOf(page, columns)),
    args.offset,
    args.limit,
  );
  return { total, pages: items, next };
}

export interface GetArguments {
  url: string;
  format?: 'markdown' | 'blocks';
  field?: string;
  version?: Version;
  offset?: number;
}

export interface PageContent extends FittedFields {
  url: PageUrl;
  title: string;
  template: string;
  state: PageState;
  revision: string;
}

function publishedFields(page: OpenDocument<PageUrl>): Fields {
  const fields = readable(page.published);
  if (fields) return fields;
  if (!hidesPublished(page))
    throw new ToolError(
      'NOT_FOUND',
      `${page.ref} has never been published. Leave version out to get its draft.`,
    );
  throw new ToolError(
    'UNSUPPORTED',
    `A draft is waiting for ${page.ref}, and a live site does not give out the fields behind one. format: "html" with this version shows what visitors get.`,
  );
}

export async function getPage(
  { url, format = 'markdown', field, version, offset }: GetArguments,
  site: AutomadSite,
): Promise<PageContent> {
  const page = await openPage(site, url);
  const fields = version === 'published' ? publishedFields(page) : page.fields;
  const context = { version: await site.backend.version() };
  const omit = ['title', 'template', ...(fields['slug'] === lastSegment(page.ref) ? ['slug'] : [])];
  const names = Object.keys(fields).filter((name) => !name.startsWith(':'));
  if (field !== undefined && !names.includes(field)) {
    throw new ToolError('NOT_FOUND', `${page.ref} has nothing in ${field}. Its fields: ${names.join(', ')}.`);
  }
  return {
    url: page.ref,
    title: plainTextOf(textOf(fields['title'])),
    template: textOf(fields['template']),
    state: stateOf(page),
    revision: revisionOf(page),
    ...(field === undefined
      ? withinLimit(shownFields(fields, format, context, omit), offset)
      : fieldInParts(field, shownFields({ [field]: fields[field] }, format, context)[field], offset)),
  };
}
