import { RECENT } from '../backend/documents.js';
import {
  currentFields,
  type DocumentRef,
  isOn,
  isPage,
  type PageUrl,
  readable,
  sameContent,
  textOf,
  type Versions,
} from '../model/document.js';
import { kindOfField } from '../model/field-kinds.js';
import { ancestorsOf, parentUrl } from '../model/page-urls.js';
import type { AutomadSite } from './site.js';

export interface Visibility {
  /** True only when visitors get this content. */
  published: boolean;
  why?: string;
}

async function hidingAncestor(site: AutomadSite, url: PageUrl): Promise<string | undefined> {
  if (url === '/') return undefined;
  if ((await site.backend.summary(parentUrl(url), RECENT))?.live) return undefined;
  for (const ancestor of ancestorsOf(url)) {
    const page = await site.backend.summary(ancestor, RECENT);
    if (page && !page.live)
      return `The change applies, but visitors cannot reach the page, because ${ancestor} is ${page.private ? 'private' : 'not published'}.`;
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
  if (versions.draft) {
    const stillPublic =
      isPage(ref) && isOn(versions.draft['private']) && (await site.backend.summary(ref, RECENT))?.live;
    return {
      published: false,
      why: stillPublic ? `${draftReason} Until then the page is still public.` : draftReason,
    };
  }
  if (!isPage(ref)) return { published: true };
  if (ref === '/' && (await site.backend.facts(RECENT)).i18n)
    return {
      published: false,
      why: "With language routing, / leads to a language's home page. Edit that one.",
    };
  const why = isOn(readable(versions.published)?.['private'])
    ? 'The change applies: the page is private, so visitors do not get it.'
    : await hidingAncestor(site, ref);
  return { published: why === undefined, why };
}

/** Why visitors do not get new content although it is published: the page sends them elsewhere. */
export function redirectedAway({
  before,
  after,
}: {
  before: Versions;
  after: Versions;
}): Visibility | undefined {
  const [old, next] = [currentFields(before), currentFields(after)];
  const names = Object.keys({ ...old, ...next }).filter((name) =>
    ['blocks', 'markdown'].includes(kindOfField(name)),
  );
  // Content that is taken away is not meant to be seen.
  const isNew = (name: string): boolean =>
    [old[name], undefined].every((value) => !sameContent({ [name]: value }, { [name]: next[name] }));
  if (after.draft || !next['url'] || !names.some(isNew)) return undefined;
  return {
    published: false,
    why: `The page redirects to ${textOf(next['url'])}, so visitors do not see its content.`,
  };
}
