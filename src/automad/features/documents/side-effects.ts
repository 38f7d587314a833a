import { targetsIn } from '../../content/references/references.js';
import { componentsIn, currentFields, isOpen, isPage, type PageUrl, readable } from '../../model/document.js';
import { wasOpen } from '../../steps/document-consequences.js';
import type { DocumentStep } from '../../steps/document-rehearsal.js';
import { isReachable, openBelow } from '../../steps/exposure.js';
import { openDocument } from '../../steps/open-document.js';
import type { AutomadSite } from '../../steps/site.js';

function pagesText([first, ...others]: PageUrl[]): string {
  return others.length > 0 ? `${first} and ${others.length} more` : `${first}`;
}

async function effectOnChildren(
  site: AutomadSite,
  url: PageUrl,
  { before, after }: DocumentStep,
): Promise<string[]> {
  const opens = isOpen(after);
  if (!readable(after.published) || opens === (await wasOpen(site, url, before))) return [];
  const below = await openBelow(site, url);
  if (!(await isReachable(site, url, { recent: true }))) return [];
  const hidden = opens
    ? (await site.backend.children(url, { recent: true })).filter((child) => !below.includes(child.url))
    : [];
  const unpublished = hidden.filter((child) => !child.private).map((child) => child.url);
  return [
    ...(below.length > 0
      ? [`Visitors ${opens ? 'also get' : 'also lose'} ${pagesText(below)} below it.`]
      : []),
    ...(unpublished.length > 0 ? [`Still unpublished below it: ${pagesText(unpublished)}.`] : []),
  ];
}

/** A page cannot blank a shared value: without its own, it shows that one. */
async function inheritedValues(site: AutomadSite, { before, after }: DocumentStep): Promise<string[]> {
  const cleared = Object.keys(currentFields(before)).filter(
    (name) => name !== 'theme' && !(name in currentFields(after)),
  );
  const shared = cleared.length > 0 ? await site.backend.read('shared') : undefined;
  return cleared.filter((name) => shared?.fields[name]).map((name) => `${name} now shows the shared value.`);
}

/** A component that exists only in the draft of the components shows nothing. */
async function unpublishedComponents(site: AutomadSite, { before, after }: DocumentStep): Promise<string[]> {
  const old = targetsIn(currentFields(before), 'component');
  const added = targetsIn(currentFields(after), 'component').filter((id) => !old.includes(id));
  const components = added.length > 0 ? await openDocument(site, 'components') : undefined;
  if (!components?.draft) return [];
  const published = readable(components.published);
  if (!published)
    return ['The components have a draft waiting. Visitors get only what is published of them.'];
  const missing = added.filter((id) => !componentsIn(published).some((one) => one['id'] === id));
  return missing.map((id) => `Visitors do not get the component ${id} until the components are published.`);
}

/** What a page's change does to visitors beyond the fields in its diff. */
export async function sideEffectsOf(site: AutomadSite, step: DocumentStep | undefined): Promise<string[]> {
  if (!step || !isPage(step.ref) || site.isInterim) return [];
  return [
    ...(await effectOnChildren(site, step.ref, step)),
    ...(await inheritedValues(site, step)),
    ...(await unpublishedComponents(site, step)),
  ];
}
