import { ToolError } from '../../../common/errors.js';
import { escapeRegExp } from '../../../common/find-replace.js';
import { log } from '../../../common/log.js';
import { type Fields, type PageUrl, textOf } from '../../model/document.js';
import type { ApiStore } from './api-backend.js';
import { queryPages, sharedValue } from './page-listing.js';

/** Up to here, reading every page is about as quick as narrowing them down. */
const FEW_PAGES = 30;
const UNSEARCHED_FIELDS = [
  'url',
  'customCSS',
  'customHTMLHead',
  'customHTMLBodyEnd',
  'customJSHead',
  'customJSBodyEnd',
];

async function renderedWith(store: ApiStore, texts: string[]): Promise<PageUrl[]> {
  const [state, shared] = await Promise.all([
    store.state.get({ recent: true }),
    store.read('shared', { recent: true }),
  ]);
  const fields = [...Object.values(state['contentFields'] ?? {}).map(textOf), ...UNSEARCHED_FIELDS];
  const rows = await queryPages(store.session, 'editor', fields);
  const inherited = fields.map((field) =>
    shared?.fields[field] ? sharedValue([...rows.values()], field) : undefined,
  );
  // A closing tag is no link to /p.
  const pattern = new RegExp(`(?<!<)(?:${texts.map(escapeRegExp).join('|')})`);
  const refers = (url: PageUrl, row: Fields): boolean =>
    fields.some((field, index) => {
      const value = textOf(row[field]);
      const ownUrl = field === 'url' && value.endsWith(url);
      return !ownUrl && value !== inherited[index] && pattern.test(value);
    });
  return [...rows].flatMap(([url, row]) => (refers(url, row) ? url : []));
}

/** Automad's search skips link targets such as a button's, which only the rendered fields show. */
export async function referringPages(store: ApiStore, texts: string[]): Promise<PageUrl[] | undefined> {
  if ((await store.listPages({ recent: true })).length <= FEW_PAGES) return undefined;
  try {
    const [rendered, ...searches] = await Promise.all([
      renderedWith(store, texts),
      ...texts.map((text) => store.findPages(text)),
    ]);
    if (searches.includes(undefined)) return undefined;
    return [
      ...new Set([...rendered, ...searches.flatMap((matches) => matches?.map(({ url }) => url) ?? [])]),
    ].sort();
  } catch (error) {
    // One block that cannot render fails the whole list.
    if (!(error instanceof ToolError) || error.code !== 'NETWORK') throw error;
    log('warn', error.message);
    return undefined;
  }
}
