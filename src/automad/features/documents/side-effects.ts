import type { AutomadSite } from '../../steps/site.js';
import type { DocumentStep } from '../../steps/document-step.js';
import { currentFields, isOn, isPage, type PageUrl, readable, type Versions } from '../../model/document.js';

export interface SideEffects {
  notes: string[];
  /** Set when the change shows visitors pages that were private. */
  confirm?: string;
}

/** Where the published version is unreadable, the listing knows whether visitors get the page. */
async function isPublic(site: AutomadSite, url: PageUrl, { published }: Versions): Promise<boolean> {
  if (published === 'unreadable') return (await site.store.summary(url, { recent: true }))?.live === true;
  return published !== undefined && !isOn(published['private']);
}

async function effectOnChildren(
  site: AutomadSite,
  url: PageUrl,
  { before, after }: DocumentStep,
): Promise<SideEffects> {
  const now = await isPublic(site, url, after);
  if (!readable(after.published) || now === (await isPublic(site, url, before))) return { notes: [] };
  const children = await site.store.children(url, { recent: true });
  const affected = children
    .filter((child) => child.state !== 'unpublished' && !child.private)
    .map((child) => child.url);
  if (affected.length === 0) return { notes: [] };
  const pages = affected.length > 1 ? `${affected[0]} and ${affected.length - 1} more pages` : affected[0];
  const note = `Visitors ${now ? 'also get' : 'also lose'} ${pages} below it.`;
  return { notes: [note], confirm: now && before.published ? note : undefined };
}

/** A page cannot blank a shared value: without its own, it shows that one. */
async function inheritedValues(site: AutomadSite, { before, after }: DocumentStep): Promise<string[]> {
  const cleared = Object.keys(currentFields(before)).filter(
    (name) => name !== 'theme' && !(name in currentFields(after)),
  );
  const shared = cleared.length > 0 ? await site.store.read('shared', { recent: true }) : undefined;
  return cleared.filter((name) => shared?.fields[name]).map((name) => `${name} now shows the shared value.`);
}

/** What a page's change does to visitors beyond the fields in its diff. */
export async function sideEffectsOf(site: AutomadSite, step: DocumentStep | undefined): Promise<SideEffects> {
  if (!step || !isPage(step.ref)) return { notes: [] };
  const { notes, confirm } = await effectOnChildren(site, step.ref, step);
  return { notes: [...notes, ...(await inheritedValues(site, step))], confirm };
}
