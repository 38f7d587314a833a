import { ToolError } from '../../../common/errors.js';
import { escapeRegExp } from '../../../common/find-replace.js';
import { log } from '../../../common/log.js';
import { type Fields, type PageUrl, textOf } from '../../model/document.js';
import { RECENT } from '../documents.js';
import type { ApiBackend } from './api-backend.js';
import { rowsForEditor, sharedValue } from './page-listing.js';
import { searchPages } from './search.js';

/** Up to here, reading every page is about as quick as narrowing them down. */
const FEW_PAGES = 30;
const UNSEARCHED_FIELDS = [
  'customCSS',
  'customHTMLHead',
  'customHTMLBodyEnd',
  'customJSHead',
  'customJSBodyEnd',
  ...['Text', 'Accept', 'Decline', 'Revoke', 'Tooltip', 'PlaceholderText'].map(
    (name) => `customConsent${name}`,
  ),
];

async function renderedWith(backend: ApiBackend, texts: string[]): Promise<PageUrl[]> {
  const state = await backend.state.get(RECENT);
  const fields = [...Object.values(state['contentFields'] ?? {}).map(textOf), ...UNSEARCHED_FIELDS];
  const [rows, shared] = await Promise.all([rowsForEditor(backend.session, fields), backend.read('shared')]);
  const inherited = fields.map((field) =>
    shared?.fields[field] ? sharedValue([...rows.values()], field) : undefined,
  );
  // A closing tag is no link to /p. A list does not show where it starts, so each one is a suspect.
  const pattern = new RegExp(`<am-(?:page|file)list|(?<!<)(?:${texts.map(escapeRegExp).join('|')})`, 'i');
  const refers = (row: Fields): boolean =>
    fields.some((field, index) => {
      const value = textOf(row[field]);
      return value !== inherited[index] && pattern.test(value);
    });
  return [...rows].flatMap(([url, row]) => (refers(row) ? url : []));
}

/** Automad's search skips link targets such as a button's, which only the rendered fields show. */
export async function referringPages(backend: ApiBackend, texts: string[]): Promise<PageUrl[] | undefined> {
  const pages = await backend.listPages();
  if (pages.length <= FEW_PAGES) return undefined;
  const redirects = pages.flatMap(({ url, redirect }) =>
    texts.some((text) => redirect?.toLowerCase().includes(text.toLowerCase())) ? url : [],
  );
  try {
    const [rendered, found] = await Promise.all([
      renderedWith(backend, texts),
      searchPages(backend.session, texts),
    ]);
    return found && [...new Set([...redirects, ...rendered, ...found])].sort();
  } catch (error) {
    // One block that cannot render fails the whole list.
    if (!(error instanceof ToolError) || error.code !== 'NETWORK') throw error;
    log('warn', error.message);
    return undefined;
  }
}
