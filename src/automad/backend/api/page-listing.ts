import { isRecord } from '../../../common/records.js';
import { type Fields, isOn, type PageUrl, textOf } from '../../model/document.js';
import { type PageSummary, summarise } from '../../model/page-summary.js';
import { parentUrl, siteRootOf } from '../../model/page-urls.js';
import { fieldsByUrl } from '../listing.js';
import type { ApiBackend } from './api-backend.js';
import { dataOf } from './envelope.js';
import type { ApiSession, Viewer } from './session.js';

const COLUMNS = [
  'title',
  'template',
  'theme',
  'private',
  'hidden',
  'tags',
  'date',
  'url',
  'importKey',
  ':path',
  ':publicationState',
];

/** Rows of the page list by URL, in tree order. Block and text fields come rendered. */
export async function queryPages(
  session: ApiSession,
  viewer: Viewer,
  fields: string[],
  only?: PageUrl,
): Promise<Map<PageUrl, Fields>> {
  const parameters = { fields: fields.join(','), excludeHidden: '0', currentLanguageOnly: '0' };
  const match = only && { match: JSON.stringify({ ':origUrl': `~^\\Q${only}\\E$~` }) };
  const rows = dataOf(await session.query('public/pagelist', { ...parameters, ...match }, viewer));
  return new Map(Object.entries(rows).filter(([, row]) => isRecord(row)) as [PageUrl, Fields][]);
}

/** A page without a field shows the shared one, so a value that most pages have is not their own. */
export function sharedValue(rows: Fields[], field: string): string | undefined {
  const counts = new Map<string, number>();
  for (const row of rows) counts.set(textOf(row[field]), (counts.get(textOf(row[field])) ?? 0) + 1);
  return [...counts].find(([, count]) => count > rows.length / 2)?.[0];
}

export async function themeOfMostPages(session: ApiSession): Promise<string | undefined> {
  return sharedValue([...(await queryPages(session, 'visitor', ['theme'])).values()], 'theme');
}

const isDraft = (row: Fields): boolean => row[':publicationState'] === 'draft';

export async function rowsForEditor(session: ApiSession, columns: string[]): Promise<Map<PageUrl, Fields>> {
  const login = await session.signedIn();
  // The list would silently leave pages out if the login had ended, which only a protected route can tell.
  const [rows] = await Promise.all([queryPages(session, 'editor', columns), session.checkLogin()]);
  return login === (await session.signedIn()) ? rows : queryPages(session, 'editor', columns);
}

/** The page list renders some fields and fills in shared values. Where that would matter, the pages are read. */
export async function listFields(
  backend: ApiBackend,
  names: string[],
  urls: PageUrl[],
): Promise<Map<PageUrl, Fields>> {
  if (names.some((name) => /^(\+|text|slug$)/.test(name))) return fieldsByUrl(await backend.readPages(urls));
  const [rows, state, document] = await Promise.all([
    rowsForEditor(backend.session, names),
    backend.session.read('shared/get-publication-state'),
    backend.read('shared'),
  ]);
  const shared: Fields = { ...document?.fields, ':lastPublished': dataOf(state)['lastPublished'] };
  const mayBeShared = (name: string, value: unknown): boolean =>
    !!value && (typeof shared[name] === 'string' ? shared[name] === value : shared[name] !== undefined);
  const doubtful = urls.filter((url) => names.some((name) => mayBeShared(name, rows.get(url)?.[name])));
  return new Map([...rows, ...fieldsByUrl(await backend.readPages(doubtful))]);
}

export async function fetchPageListing(session: ApiSession): Promise<PageSummary[]> {
  const rows = await rowsForEditor(session, COLUMNS);
  // A draft hides the published version, so only a visitor's view tells what is live.
  const visible = [...rows.values()].some(isDraft)
    ? await queryPages(session, 'visitor', ['title'])
    : undefined;
  const folder = siteRootOf(new URL((await session.signedIn()).base).pathname);
  const pages = new Map<PageUrl, PageSummary>();
  for (const [url, row] of rows) {
    const reachable = url === '/' || pages.get(parentUrl(url))?.live === true;
    const wouldBeLive = reachable && !isOn(row['private']);
    const live = visible ? visible.has(url) : wouldBeLive;
    const state = !isDraft(row) ? 'published' : wouldBeLive && !live ? 'unpublished' : 'draft';
    const open = live || (!reachable && (isDraft(row) || !isOn(row['private'])));
    const target =
      textOf(row['url'])
        .replace(folder, '')
        .replace(/^\/index\.php/, '') || '/';
    pages.set(
      url,
      summarise(
        { ...row, url: target === url ? '' : target },
        { url, path: textOf(row[':path']), state, open, live },
      ),
    );
  }
  return [...pages.values()];
}
