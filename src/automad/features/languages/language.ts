import type { Call } from '../../../common/call.js';
import { ToolError } from '../../../common/errors.js';
import { RECENT } from '../../backend/documents.js';
import { blocksOf } from '../../content/blocks.js';
import type { ContentContext } from '../../content/escaping.js';
import type { SiteAddresses } from '../../content/references/addresses.js';
import { targetsIn } from '../../content/references/references.js';
import {
  asStored,
  componentsIn,
  type Document,
  type Fields,
  hidesPublished,
  type PageUrl,
  readable,
  textOf,
} from '../../model/document.js';
import { holdsBlocks, holdsProse, kindOfField, SOURCE_FIELD } from '../../model/field-kinds.js';
import { isWithin } from '../../model/moves.js';
import type { PageSummary } from '../../model/page-summary.js';
import { depthOf } from '../../model/page-urls.js';
import { pageOfTarget, withoutRedirects } from '../../model/redirects.js';
import { type OpenDocument, openDocument, opened } from '../../steps/open-document.js';
import type { AutomadSite } from '../../steps/site.js';

const CODE = /^[a-z]{2,3}(-[a-z\d]{2,8})?$/;

/** A page of the source language, and its translation if it has one. */
export interface Pair {
  summary: PageSummary;
  source: OpenDocument<PageUrl>;
  target?: OpenDocument<PageUrl>;
}

/** One language of a site as just read, with all that it is translated from. */
export interface Language {
  code: string;
  home: PageUrl;
  sourceHome: PageUrl;
  /** In the source's tree order. */
  pairs: Pair[];
  /** The translations whose source is gone, by the URL that it had. */
  orphans: Map<string, PageUrl>;
  /** Every page of the site. */
  pages: Map<string, PageSummary>;
  /** The shared fields that differ between languages. A translated page covers them with its own. */
  shared: Fields;
  /** The components that the source shows, by id. Each shared block field is one too, so it is translated once. */
  embedded: Map<string, Fields>;
  components: OpenDocument;
  /** True when `shared` comes from a draft, which hides the published version. */
  hasHiddenShared: boolean;
  addresses: SiteAddresses;
  context: ContentContext;
}

export function languageCode(given: string): string {
  const code = given.trim().toLowerCase().replace(/^\//, '').replace('_', '-');
  if (CODE.test(code)) return code;
  throw new ToolError(
    'VALIDATION',
    `"${given.slice(0, 40)}" is not a language code. Use one such as de or pt-br.`,
  );
}

export function homeOf(url: string): PageUrl {
  return `/${url.split('/')[1]}`;
}

export function languageHomes(pages: PageSummary[]): PageUrl[] {
  return withoutRedirects(pages).flatMap(({ url }) => (depthOf(url) === 1 ? url : []));
}

/** What is translated is what visitors get, where that can be read. */
export function sourceFields(document: Document): Fields {
  return readable(document.published) ?? document.fields;
}

function siteWideParts(
  shared: Fields,
  components: Fields,
  pages: Fields[],
): Pick<Language, 'shared' | 'embedded'> {
  const all = new Map(componentsIn(components).map((component) => [textOf(component['id']), component]));
  const differing: Fields = {};
  for (const [name, value] of Object.entries(asStored(shared))) {
    if (pages.every((page) => page[name])) continue;
    if (holdsBlocks(name)) {
      const id = `shared-${name.slice(1)}`;
      all.set(id, { id, name: `Shared ${name}`, blocks: blocksOf(value) });
      differing[name] = { blocks: [{ id, type: 'component', data: { id }, tunes: [] }] };
    } else if (
      kindOfField(name) === 'link'
        ? pageOfTarget(textOf(value))
        : name !== 'sitename' && holdsProse(name, textOf(value))
    )
      differing[name] = value;
  }
  const used = new Set([differing, ...pages].flatMap((fields) => targetsIn(fields, 'component')));
  for (const id of used) for (const inner of targetsIn({ '+': all.get(id) }, 'component')) used.add(inner);
  return { shared: differing, embedded: new Map([...all].filter(([id]) => used.has(id))) };
}

/** With `sourceHome`, the language is about to be added. Otherwise its home page tells what it is translated from. */
export async function readLanguage(
  site: AutomadSite,
  code: string,
  call: Call,
  sourceHome?: PageUrl,
): Promise<Language> {
  const { backend } = site;
  const home: PageUrl = `/${code}`;
  const listing = await backend.listPages();
  const pages = new Map(listing.map((page) => [page.url as string, page]));
  if (!sourceHome && !pages.has(home))
    throw new ToolError('NOT_FOUND', `The site has no language ${code}. Add it with site.add_language.`);
  const named = sourceHome ?? pageOfTarget(textOf((await openDocument(site, home)).fields[SOURCE_FIELD]));
  if (!named || named === home || !languageHomes(listing).includes(named))
    throw new ToolError(
      'VALIDATION',
      `${home} is no translation of another language. Pass the language to translate into. To pair a page that was translated by hand, set its field ${SOURCE_FIELD} to its source's URL, starting with ${home}.`,
    );
  const urls = withoutRedirects(listing).flatMap(({ url }) =>
    isWithin(url, named) || isWithin(url, home) ? url : [],
  );
  const [read, shared, components] = await Promise.all([
    backend.readPages(urls, call),
    openDocument(site, 'shared', RECENT),
    openDocument(site, 'components'),
  ]);
  const documents = read.map((page) => opened(site, page.url, page));
  // A duplicate in the dashboard names the same source, and comes later.
  const targets = new Map(
    documents
      .filter(({ ref }) => isWithin(ref, home))
      .reverse()
      .map((page) => [textOf(page.fields[SOURCE_FIELD]), page]),
  );
  const pairs = documents
    .filter(({ ref }) => isWithin(ref, named))
    .map((source) => ({ summary: pages.get(source.ref)!, source, target: targets.get(source.ref) }));
  const sources = new Set<string>(urls);
  const orphans = [...targets].filter(([url]) => isWithin(url, named) && !sources.has(url));
  return {
    code,
    home,
    sourceHome: named,
    pairs,
    orphans: new Map(orphans.map(([url, { ref }]) => [url, ref])),
    pages,
    ...siteWideParts(
      sourceFields(shared),
      sourceFields(components),
      pairs.map(({ source }) => sourceFields(source)),
    ),
    components,
    hasHiddenShared: hidesPublished(shared),
    addresses: await backend.addresses(),
    context: { version: await backend.version() },
  };
}
