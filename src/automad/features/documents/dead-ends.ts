import { ToolError } from '../../../common/errors.js';
import { didYouMean } from '../../../common/near-matches.js';
import { firstFew } from '../../../common/paging.js';
import { RECENT } from '../../backend/documents.js';
import { dataOf, typeOf, walkBlocks } from '../../content/blocks.js';
import { pathOf } from '../../content/references/addresses.js';
import type { Reference } from '../../content/references/references.js';
import { componentsIn, type Fields, textOf } from '../../model/document.js';
import { extensionOf } from '../../model/media-files.js';
import type { AutomadSite } from '../../steps/site.js';
import { componentsFor } from './component-names.js';
import type { Destination } from './new-files.js';

const MOST_NAMED = 5;
const NO_PAGES = ['/_api', '/_resize', '/automad', '/cache', '/packages', '/pages', '/shared'];

function listed(targets: Iterable<string>): string {
  const shown = [...targets].map((target) => target.slice(0, 100));
  return firstFew(shown, MOST_NAMED)!.join(', ');
}

/** Only noted, since the page may be the next to be made. */
async function pageNotes(
  { backend }: AutomadSite,
  references: Reference[],
  at: Destination['at'],
): Promise<string[]> {
  const links = references.filter(({ kind, optional }) => !optional && /^(link|context)$/.test(kind));
  if (links.length === 0) return [];
  const site = await backend.addresses();
  if (!links.some((link) => pathOf(link, { url: '/', path: '/' }, site))) return [];
  const pages = new Map<string, { live: boolean }>();
  const rows = await backend.listPages(RECENT);
  for (const row of rows) pages.set(row.url, row);
  const origin = typeof at === 'string' ? rows.find(({ url }) => url === at) : at;
  const isPublic = !origin || pages.get(origin.url)?.live !== false;

  const unknown = new Map<string, string>();
  const closed = new Set<string>();
  for (const link of links) {
    const path = pathOf(link, origin, site);
    if (!path || path === origin?.url) continue;
    const page = pages.get(path);
    const extension = extensionOf(path);
    // "www.example.com" without its scheme leads below the page, whereas "/robots.txt" may well be served.
    const isFile = site.fileTypes.includes(extension) || (extension && link.target.includes('/'));
    if (!page && !isFile) unknown.set(path, link.target);
    else if (page && !page.live && isPublic) closed.add(path);
  }
  const facts = unknown.size > 0 ? await backend.facts(RECENT) : undefined;
  // A live site gives its dashboard as a full URL.
  const dashboard =
    facts && pathOf({ kind: 'link', target: facts.dashboard || '/dashboard' }, undefined, site);
  const routes = facts ? [...NO_PAGES, dashboard, facts.feed] : [];
  const missing = [...unknown.keys()].filter(
    (path) => !routes.some((route) => `${path}/`.startsWith(`${route}/`)),
  );
  const notes = closed.size > 0 ? [`Visitors cannot open ${listed(closed)}: private or not published.`] : [];
  if (missing.length === 0) return notes;
  const hint = missing.some((path) => /^[^/]*\w\.\w/.test(unknown.get(path)!))
    ? ' An outside address starts with https:// or mailto:.'
    : didYouMean(missing[0]!, [...pages.keys()]);
  return [`There is no page yet at ${listed(missing)}.${hint}`, ...notes];
}

async function componentNotes(site: AutomadSite, references: Reference[], fields: Fields): Promise<string[]> {
  const wanted = new Set(references.flatMap(({ kind, target }) => (kind === 'component' ? target : [])));
  if (wanted.size === 0) return [];
  for (const { id } of await componentsFor(site, fields)) wanted.delete(textOf(id));
  return wanted.size > 0
    ? [
        `No component has the id ${listed(wanted)}, so its block shows nothing. shared.components lists the ids.`,
      ]
    : [];
}

/** Says which of the references that a write adds lead to no page or component that visitors get. */
export async function deadEndNotes(
  site: AutomadSite,
  added: Reference[],
  fields: Fields,
  { at, isChecked }: Destination,
): Promise<string[]> {
  if (isChecked || site.isInterim) return [];
  return [...(await pageNotes(site, added, at)), ...(await componentNotes(site, added, fields))];
}

function snippetsIn(fields: Fields): string[] {
  return [...Object.values(fields), ...componentsIn(fields)]
    .flatMap((value) => walkBlocks(value))
    .flatMap(({ block }) => (typeOf(block) === 'snippet' ? textOf(dataOf(block)['snippet']) : []));
}

/** Visitors would read the tags of a snippet that does not parse. A fault that was there stops no write. */
export async function refuseBrokenSnippets(stored: Fields, fields: Fields): Promise<void> {
  const [before, after] = [snippetsIn(stored), snippetsIn(fields)];
  const known = new Set(before);
  if (after.every((code) => known.has(code))) return;
  const { parseTemplate } = await import('../../templates/syntax/parse.js');
  const faultsOf = (codes: string[]): string[] =>
    codes
      .flatMap((code) => parseTemplate(code).problems)
      .flatMap(({ severity, message, fix }) => (severity === 'error' ? `${message} ${fix}` : []));
  const [old, next] = [faultsOf(before), faultsOf(after)];
  if (next.length <= old.length) return;
  const fault = next.find((message) => !old.includes(message)) ?? next[0];
  throw new ToolError('VALIDATION', `A snippet block does not parse: ${fault}`);
}
