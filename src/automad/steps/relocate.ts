import type { StepRun } from '../../changes/plan.js';
import { ToolError } from '../../common/errors.js';
import { type Place, RECENT } from '../backend/documents.js';
import { masked, mentions } from '../content/references/automad-rewriting.js';
import { type PageUrl, readable, type Versions } from '../model/document.js';
import { moveTo, oldPaths, type PageMove, relocationOf } from '../model/moves.js';
import type { PageSummary } from '../model/page-summary.js';
import { parentUrl } from '../model/page-urls.js';
import { shielded, type ShieldingStep } from './shields.js';
import type { AutomadSite } from './site.js';

export async function moveOf(
  { backend }: AutomadSite,
  url: PageUrl,
  place: Place,
): Promise<{ page: PageSummary; parent: PageSummary; move: PageMove }> {
  const [page, parent] = [await backend.summary(url, RECENT), await backend.summary(place.parent, RECENT)];
  if (!page || !parent) throw new ToolError('NOT_FOUND', `No page at ${page ? place.parent : url}.`);
  return { page, parent, move: moveTo(page, parent, await backend.version(), place.name) };
}

/** Where a page goes when its folder gets another name. */
export async function renameOf(site: AutomadSite, url: PageUrl, name: string): Promise<PageMove> {
  return (await moveOf(site, url, { parent: parentUrl(url), name })).move;
}

/** Moves a page to another parent, and changes no document but those that `step` leaves to Automad. */
export async function movePage<S extends ShieldingStep>(
  site: AutomadSite,
  url: PageUrl,
  place: Place,
  step: S,
  run: StepRun<S>,
): Promise<PageUrl> {
  const { move } = await moveOf(site, url, place);
  return shielded(site, { step, run, move }, () => site.backend.movePage(url, place));
}

/** The same for a page that is published under a new name. */
export async function publishRenamed<S extends ShieldingStep>(
  site: AutomadSite,
  { ref, from, to, name }: { ref: PageUrl; from: Versions; to: Versions; name: string },
  step: S,
  run: StepRun<S>,
): Promise<PageUrl> {
  const { backend } = site;
  const move = await renameOf(site, ref, name);
  const paths = oldPaths(relocationOf(move));
  const published = readable(to.published);
  const mask =
    !backend.can.moveQuietly && published && mentions(published, paths) && masked(published, paths);
  const at = await shielded(site, { step, run, move, own: { ref, masked: Boolean(mask) } }, () =>
    backend.write(ref, from, mask ? { published: mask } : to, { name }),
  );
  return (mask && to.draft ? await backend.write(at, { published }, to) : at) as PageUrl;
}
