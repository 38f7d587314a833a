import type { AutomadSite } from '../site.js';
import { type DocumentRef, isOn, isPage, type PageUrl, readable, type Versions } from '../store/document.js';
import { ancestorsOf, parentUrl } from '../store/page-urls.js';

export interface Visibility {
  /** True only when visitors get this content. */
  published: boolean;
  why?: string;
}

async function hidingAncestor(site: AutomadSite, url: PageUrl): Promise<string | undefined> {
  // The home page is taken to be public, which spares a live site a request for every top-level page.
  if (parentUrl(url) === '/' || (await site.store.summary(parentUrl(url), { recent: true }))?.live)
    return undefined;
  for (const ancestor of ancestorsOf(url)) {
    const page = await site.store.summary(ancestor, { recent: true });
    if (page && !page.live)
      return `Visitors cannot reach it, because ${ancestor} is ${page.private ? 'private' : 'not published'}.`;
  }
  return undefined;
}

/** Whether visitors get a document's current content. `draftReason` explains a draft. */
export async function visibilityOf(
  site: AutomadSite,
  ref: DocumentRef,
  versions: Versions,
  draftReason: string = 'Saved as a draft.',
): Promise<Visibility> {
  if (versions.draft) return { published: false, why: draftReason };
  if (!isPage(ref)) return { published: true };
  const why = isOn(readable(versions.published)?.['private'])
    ? 'The page is private.'
    : await hidingAncestor(site, ref);
  return { published: why === undefined, why };
}
