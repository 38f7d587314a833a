import { RECENT, type SpareCopy } from '../backend/documents.js';
import { relinked } from '../content/references/addresses.js';
import {
  type Fields,
  isPage,
  mapVersions,
  type PageUrl,
  readable,
  textOf,
  type Versions,
} from '../model/document.js';
import { type PageMove, relocationOf } from '../model/moves.js';
import { lastSegment, parentUrl } from '../model/page-urls.js';
import { freeName } from '../model/slug.js';
import { changesPublished, type DocumentChange } from './document-change.js';
import { documentConsequences, embeddersOfRemoved } from './document-consequences.js';
import { namedPages } from './exposure.js';
import { linksAfterMove, movedOn, type RelocatingStep } from './link-steps.js';
import { moveConsequences, storableName, withLinks } from './move-consequences.js';
import { renameOf } from './relocate.js';
import type { Rehearsed, Scene, Stranded } from './site-step.js';
import type { AutomadSite } from './site.js';

/** Changes the draft or the published version of a page, the shared data or the components. */
export interface DocumentStep extends DocumentChange, Omit<RelocatingStep, 'kind' | 'follows'> {
  /** The page's URL afterwards, when publishing renames its folder. */
  movesTo?: PageUrl;
  /** The name of that folder before and after. The rehearsal finds them out. */
  folders?: [from: string, to: string];
  /** Set when the site cannot tell whether the page was ever published. It is found out when the step runs. */
  mayHidePublished?: boolean;
  /** Set while a copy of the page is being read for the published version. */
  spareCopy?: SpareCopy;
  /** Set on a step in a journal of format 1 that was cut short while it had the draft off the site. */
  revealing?: boolean;
  /** Set on a step that saves as a draft what a later step of its change publishes, which is then `drafted`. */
  ahead?: boolean;
  drafted?: boolean;
}

/** The name that a step means the page's folder to have. Undefined when the folder is sure to stay as it is. */
async function wantedName({ backend }: AutomadSite, step: DocumentStep): Promise<string | undefined> {
  const { ref, after, movesTo, folders } = step;
  if (!isPage(ref) || ref === '/') return undefined;
  if (movesTo) return folders?.[1] ?? (textOf(readable(after.published)?.['slug']) || lastSegment(movesTo));
  if (backend.can.keepFolderNames || !changesPublished(step)) return undefined;
  const name = lastSegment((await backend.summary(ref, RECENT))?.path ?? ref);
  return storableName(backend, name) === name ? undefined : name;
}

/** A page's versions for a folder that gets another name than they were written for. */
async function renamedVersions(site: AutomadSite, versions: Versions, move: PageMove): Promise<Versions> {
  const relinking = {
    relocation: relocationOf(move),
    before: move.from,
    after: move.to,
    site: await site.backend.addresses(),
  };
  const oldSlugs = [move.from.url, move.from.path].map(lastSegment);
  const renamed = (fields: Fields): Fields => ({
    ...relinked(fields, relinking),
    ...(oldSlugs.includes(textOf(fields['slug'])) && { slug: lastSegment(move.to.path) }),
  });
  return mapVersions(versions, renamed) ?? versions;
}

/** The step with the rename that the back end will really make, which can be one that nobody asked for. */
async function withRealRename(
  site: AutomadSite,
  planned: DocumentStep,
): Promise<{ step: DocumentStep; move?: PageMove; detour?: PageMove }> {
  const wanted = await wantedName(site, planned);
  if (wanted === undefined) return { step: planned };
  const url = planned.ref as PageUrl;
  const intended = await renameOf(site, url, wanted);
  const own = [url, intended.from.path].map(lastSegment);
  const plain = storableName(site.backend, wanted);
  const taken = plain === wanted ? [] : await site.backend.takenNames(parentUrl(url), RECENT);
  const name = freeName(
    plain,
    taken.filter((other) => !own.includes(other)),
  );
  const move = await renameOf(site, url, name);
  const detour = name === wanted ? undefined : { from: intended.to, to: move.to };
  const after = detour ? await renamedVersions(site, planned.after, detour) : planned.after;
  if (move.from.path === move.to.path)
    return { step: { ...planned, after, movesTo: undefined, folders: undefined }, detour };
  return {
    step: { ...planned, after, movesTo: move.to.url, folders: [lastSegment(move.from.path), name] },
    move,
    detour,
  };
}

export async function rehearseDocument(
  site: AutomadSite,
  planned: DocumentStep,
  scene: Scene,
): Promise<Rehearsed<DocumentStep>> {
  const { step, move, detour } = await withRealRename(site, planned);
  const consequences = await documentConsequences(site, step);
  const stranded: Stranded = {
    find: () => embeddersOfRemoved(site, step, scene),
    asks: (users) =>
      `A component goes that is still embedded in ${namedPages(users)}, which will show nothing in its place.`,
  };
  const links = move && (await linksAfterMove(site, scene, move, { ...step, except: move.from.url }));
  await scene.show(step);
  if (detour && scene.undone.length > 0) scene.announce({ ...(await movedOn(site, detour)), astray: true });
  if (!move || !links) return { step, consequences, stranded };
  scene.announce(await movedOn(site, move));
  return withLinks({ step, consequences: [...consequences, ...moveConsequences(site, move)] }, links);
}
