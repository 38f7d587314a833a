import { ToolError } from '../../../common/errors.js';
import { didYouMean } from '../../../common/near-matches.js';
import { pageOf } from '../../../common/paging.js';
import { shownFields } from '../../content/field-values.js';
import { plainTextOf } from '../../content/plain-text.js';
import { momentOf } from '../../../common/dates.js';
import { type Fields, type PageUrl, textOf, timeStamp } from '../../model/document.js';
import type { PageSummary } from '../../model/page-summary.js';
import { depthOf, isBelow } from '../../model/page-urls.js';
import { withoutRedirects } from '../../model/redirects.js';
import { noSuchPage, pageUrl } from '../../steps/open-document.js';
import type { AutomadSite } from '../../steps/site.js';

export const LIST_STATES = ['published', 'draft', 'unpublished', 'private', 'hidden'] as const;
const USUAL_COLUMNS = ['url', 'title', 'template', 'state', 'private', 'hidden', 'tags', 'date', 'redirect'];
const SUMMARY_COLUMNS = [...USUAL_COLUMNS, 'theme', 'path'];
const MODIFIED = 'modified';
/** Automad's own name for it, and what else it gets called. */
const NAMES_FOR_MODIFIED = /^:?(last_?)?(modified|changed|updated|edited)$/i;
const STAMPS = [':lastModified', ':lastPublished'];
const LONGEST_CELL = 300;
const MOST_COLUMNS = 30;
/** Without a limit, no more rows than this can fit a reply. */
const MOST_ROWS = 500;

export interface ListArguments {
  context?: string;
  depth?: number;
  tag?: string;
  state?: (typeof LIST_STATES)[number];
  sort?: string;
  modified_since?: string;
  modified_before?: string;
  fields_csv?: string;
  limit?: number;
  offset?: number;
}

export interface PageList {
  total: number;
  /** Each has the columns that were asked for. */
  pages: Fields[];
  next?: number;
  note?: string;
}

function columnName(given: string): string {
  if (NAMES_FOR_MODIFIED.test(given)) return MODIFIED;
  if (/^[+:]?[\w.-]{1,100}$/.test(given)) return given;
  throw new ToolError(
    'VALIDATION',
    `"${given.slice(0, 100)}" is no field's name. Columns: ${[...SUMMARY_COLUMNS, MODIFIED].join(', ')} and any field.`,
  );
}

/** Such as "title", "date desc" or "-date". The time of change alone starts with the newest. */
function orderOf(sort: string): { column: string; direction: number } {
  const [, minus, name = sort, word] = /^(-)?(\S+?)(?:[\s:]+(asc|desc)\w*)?$/i.exec(sort.trim()) ?? [];
  const column = columnName(name);
  const isDescending = word ? word.toLowerCase() === 'desc' : minus || column === MODIFIED;
  return { column, direction: isDescending ? -1 : 1 };
}

function hasState(page: PageSummary, state: ListArguments['state']): boolean {
  if (state === 'private' || state === 'hidden') return page[state];
  return state === 'draft' ? page.state !== 'published' : state === undefined || page.state === state;
}

async function pagesInScope(args: ListArguments, site: AutomadSite): Promise<PageSummary[]> {
  const root = pageUrl(args.context ?? '/');
  const all = await site.backend.listPages();
  if (!all.some((page) => page.url === root)) throw await noSuchPage(site, root);
  const tag = args.tag?.normalize().toLowerCase();
  return withoutRedirects(all).filter(
    (page) =>
      (isBelow(page.url, root) || (page.url === root && args.context === undefined)) &&
      depthOf(page.url) - depthOf(root) <= (args.depth ?? Infinity) &&
      (tag === undefined ||
        page.tags.some((other) => plainTextOf(other).normalize().toLowerCase() === tag)) &&
      hasState(page, args.state),
  );
}

/** What is usual goes unsaid: published, public, not hidden, no tags. */
function summaryCell(page: PageSummary, column: string): unknown {
  if (column === 'title') return plainTextOf(page.title);
  if (column === 'state') return page.state !== 'published' && page.state;
  if (column === 'private') return page.private && (page.live ? 'in the draft only' : true);
  if (column === 'tags') return page.tags.length > 0 && page.tags.map(plainTextOf);
  return column === 'date'
    ? page.date?.replace(/(?<=^\d{4}-\d\d-\d\d)T.*/, '')
    : page[column as keyof PageSummary];
}

/** Publishing is a change too. A draft has no such time of its own, and a live site would give the shared data's. */
function modifiedAt({ state }: PageSummary, fields: Fields): string | undefined {
  const stamps = state === 'published' ? STAMPS : STAMPS.slice(0, 1);
  const latest = Math.max(...stamps.map((name) => Date.parse(textOf(fields[name])) || 0));
  return latest > 0 ? timeStamp(new Date(latest)) : undefined;
}

/** The cells of a list. A live site may need a request for each page, so only those that are asked for are read. */
class Cells {
  private readonly fields = new Map<PageUrl, Fields>();
  private version?: string;

  constructor(private readonly site: AutomadSite) {}

  async load(pages: PageSummary[], columns: string[]): Promise<void> {
    const names = columns.flatMap((name) =>
      name === MODIFIED ? STAMPS : SUMMARY_COLUMNS.includes(name) ? [] : name,
    );
    if (names.length === 0) return;
    this.version = await this.site.backend.version();
    const urls = pages.map(({ url }) => url);
    for (const [url, fields] of await this.site.backend.listFields(names, urls))
      this.fields.set(url, { ...this.fields.get(url), ...fields });
  }

  of(page: PageSummary, column: string): unknown {
    if (SUMMARY_COLUMNS.includes(column)) return summaryCell(page, column);
    const fields = this.fields.get(page.url) ?? {};
    if (column === MODIFIED) return modifiedAt(page, fields);
    const own = Object.hasOwn(fields, column) ? fields[column] : undefined;
    const value = shownFields({ [column]: own }, 'markdown', { version: this.version })[column] ?? own;
    const isLong = typeof value === 'string' && value.length > LONGEST_CELL;
    return isLong ? `${value.slice(0, LONGEST_CELL).toWellFormed()}…` : value;
  }
}

/** Pages without a value come last, and equal ones stay in tree order. */
function sorted(
  pages: PageSummary[],
  { column, direction }: ReturnType<typeof orderOf>,
  cells: Cells,
): PageSummary[] {
  const { compare } = new Intl.Collator('en', { numeric: true });
  const keyed = pages.map((page) => {
    const value = column === 'date' ? page.date : cells.of(page, column);
    const text = typeof value === 'string' ? value : value ? JSON.stringify(value) : '';
    return { page, text, number: column === 'date' ? Date.parse(text) : Number(text) };
  });
  return keyed
    .sort((a, b) =>
      a.text && b.text
        ? direction * (a.number - b.number || compare(a.text, b.text))
        : Number(!a.text) - Number(!b.text),
    )
    .map(({ page }) => page);
}

/** A column that no page fills may be a slip of the name, or just what the caller wanted to find out. */
function emptyColumnNote(rows: Fields[], columns: string[]): string | undefined {
  const own = [...SUMMARY_COLUMNS, MODIFIED];
  const empty = columns.filter((name) => !own.includes(name) && !rows.some((row) => name in row));
  if (rows.length === 0 || empty.length === 0) return undefined;
  return `None of these pages has ${empty.join(' or ')}.${didYouMean(empty[0]!, own)}`;
}

export async function listPages(args: ListArguments, site: AutomadSite): Promise<PageList> {
  const { modified_since, modified_before, offset = 0, limit } = args;
  const since = modified_since === undefined ? -Infinity : momentOf('modified_since', modified_since);
  const before = modified_before === undefined ? Infinity : momentOf('modified_before', modified_before);
  const isByTime = modified_since !== undefined || modified_before !== undefined;
  const sort = args.sort ?? (isByTime ? `${MODIFIED} desc` : undefined);
  const order = sort === undefined ? undefined : orderOf(sort);
  const choosing = [...new Set([...(isByTime ? [MODIFIED] : []), ...(order ? [order.column] : [])])];
  const asked = args.fields_csv?.match(/[^,\s]+/g)?.map(columnName) ?? USUAL_COLUMNS;
  const columns = [...new Set(['url', ...asked, ...choosing])];
  if (columns.length > MOST_COLUMNS)
    throw new ToolError('VALIDATION', `Ask for at most ${MOST_COLUMNS} columns.`);

  const cells = new Cells(site);
  let pages = await pagesInScope(args, site);
  await cells.load(pages, choosing);
  if (isByTime)
    pages = pages.filter((page) => {
      const time = Date.parse(textOf(cells.of(page, MODIFIED)));
      return time >= since && time < before;
    });
  if (order) pages = sorted(pages, order, cells);
  const shown = pages.slice(offset, offset + (limit ?? MOST_ROWS));
  await cells.load(
    shown,
    columns.filter((name) => !choosing.includes(name)),
  );
  const rows = shown.map((page) =>
    Object.fromEntries(
      columns.map((name) => [name, cells.of(page, name)]).filter(([, value]) => value || value === 0),
    ),
  );
  const { items } = pageOf(rows, 0, limit);
  const end = offset + items.length;
  return {
    total: pages.length,
    pages: items,
    next: end < pages.length ? end : undefined,
    note: emptyColumnNote(items, columns),
  };
}
