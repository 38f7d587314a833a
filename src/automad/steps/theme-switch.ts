import type { Backend } from '../backend/backend.js';
import { type PageDocument, RECENT } from '../backend/documents.js';
import { type Fields, hidesPublished, type PageUrl, readable, textOf } from '../model/document.js';
import type { PageSummary } from '../model/page-summary.js';
import { noSuchTheme } from '../templates/theme-finder.js';
import type { AutomadSite } from './site.js';

/** What one version of a page, its draft or the published one, is rendered with. */
export interface PageLook {
  url: PageUrl;
  template: string;
  /** Absent when the page follows the site's theme. */
  pinnedTo?: string;
  /** For a published version that a live site hides behind a draft: the theme that visitors get. */
  seenWith?: string;
}

export function lookOf(url: PageUrl, fields: Fields): PageLook {
  return { url, template: textOf(fields['template']), pinnedTo: textOf(fields['theme']) || undefined };
}

/** The published versions that a live site hides behind drafts, as far as a visitor can tell. */
async function hiddenLooks(backend: Backend, pages: PageDocument[]): Promise<PageLook[]> {
  if (pages.length === 0) return [];
  const { theme, drafts } = await backend.facts(RECENT);
  const seen = await backend.publishedLooks();
  return pages.map(({ url, fields }) => {
    // Where visitors get nothing, the draft is the best guess.
    const { template, pinnedTo: seenWith = theme } = lookOf(url, seen.get(url) ?? fields);
    // A page that shows the site's theme may be pinned to it, but taking it to follow is the safe mistake.
    const isPinned = seenWith !== theme && !drafts.includes('shared');
    return { url, template, pinnedTo: isPinned ? seenWith : undefined, seenWith };
  });
}

export async function looksOf(backend: Backend, pages: PageDocument[]): Promise<PageLook[]> {
  const looks = pages.flatMap(({ url, draft, published }) =>
    [draft, readable(published)].flatMap((fields) => (fields ? lookOf(url, fields) : [])),
  );
  const hiding = pages.filter(hidesPublished);
  return [...looks, ...(await hiddenLooks(backend, hiding))];
}

/**
 * The looks of all pages. The listing serves where it can, but it shows neither the version behind a draft nor,
 * on a live site, a pin to the site's own theme: `mustRead` says for which pages such a pin matters.
 */
export async function siteLooks(
  backend: Backend,
  mustRead: (page: PageSummary) => boolean = () => false,
): Promise<PageLook[]> {
  const inherited = !backend.can.listPins && (await backend.facts(RECENT)).theme;
  const listed: PageLook[] = [];
  const toRead: PageUrl[] = [];
  for (const page of await backend.listPages()) {
    const { url, template, theme } = page;
    if (page.state === 'draft' || mustRead(page)) toRead.push(url);
    else listed.push({ url, template, pinnedTo: theme === inherited ? undefined : theme });
  }
  return [...listed, ...(await looksOf(backend, await backend.readPages(toRead)))];
}

export function breaksWith({ pinnedTo, template }: PageLook, key: string, templates: string[]): boolean {
  return (pinnedTo ?? key) === key && !templates.includes(template);
}

/**
 * The pages that would answer 500 with `key` as the site's theme, in their draft or their published version,
 * each with the template that the theme lacks. Throws when the site has no such theme.
 */
export async function pagesBrokenByTheme(
  site: AutomadSite,
  key: string,
): Promise<{ url: PageUrl; template: string }[]> {
  const { themes } = await site.backend.facts();
  const templates = themes.find((theme) => theme.key === key)?.templates;
  if (!templates)
    throw noSuchTheme(
      themes.map((theme) => theme.key),
      key,
    );
  const looks = await siteLooks(site.backend, (page) => !templates.includes(page.template));
  const broken = looks.filter((look) => breaksWith(look, key, templates));
  return [...new Map(broken.map(({ url, template }) => [url, { url, template }])).values()];
}
