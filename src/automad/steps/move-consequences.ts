import type { Step } from '../../changes/plan.js';
import type { Consequence } from '../../changes/rehearsal.js';
import type { Backend } from '../backend/backend.js';
import { currentFields, type PageUrl } from '../model/document.js';
import { filesFolder, type PageMove, relocated } from '../model/moves.js';
import { ancestorsOf, childUrl, lastSegment } from '../model/page-urls.js';
import { automadSlugOf } from '../model/slug.js';
import { namedPages } from './exposure.js';
import type { Links, RelocatingStep } from './link-steps.js';
import type { Rehearsed } from './site-step.js';
import type { AutomadSite } from './site.js';
import type { CreateStep } from './tree-steps.js';

/** The name that a folder gets where the back end cannot keep its own. */
export function storableName({ can }: Backend, name: string): string {
  return can.keepFolderNames ? name : automadSlugOf(name);
}

export function lostFolderName(backend: Backend, path: string): Consequence {
  const name = lastSegment(path);
  if (storableName(backend, name) === name) return {};
  return {
    irreversible: `A live site cannot give a folder the name "${name}" again, so undo leaves it with a plain one.`,
  };
}

/** What a new URL means is put into words once the whole change is known. */
export interface MoveConsequence extends Consequence {
  urls?: { from: PageUrl; to: PageUrl };
}

export function moveConsequences({ backend }: AutomadSite, { from, to }: PageMove): MoveConsequence[] {
  const address: MoveConsequence =
    from.url === to.url
      ? { asks: `The files of ${from.url} move to ${filesFolder(to)}, and their old addresses stop working.` }
      : { urls: { from: from.url, to: to.url } };
  return [address, lostFolderName(backend, from.path)];
}

/** A page that moves several times, as in a swap or along with its parent, is told of once and by its first URL. */
function withoutStopovers(consequences: MoveConsequence[]): MoveConsequence[] {
  const arrivals = new Map<PageUrl, { from: PageUrl; to: PageUrl }>();
  return consequences.flatMap((consequence) => {
    if (!consequence.urls) return consequence;
    const urls = { ...consequence.urls };
    const earlier = arrivals.get(urls.from);
    arrivals.delete(urls.from);
    arrivals.set(urls.to, earlier ?? urls);
    if (earlier) {
      earlier.to = urls.to;
      return [];
    }
    const carrier = ancestorsOf(urls.from)
      .map((url) => arrivals.get(url))
      .findLast(Boolean);
    if (carrier && carrier !== urls)
      urls.from = relocated(urls.from, [[carrier.to, carrier.from]]) as PageUrl;
    return { urls };
  });
}

/** The consequences of a change, in view of the redirects and pages that its steps put at the old URLs. */
export function inViewOfRedirects(all: MoveConsequence[], steps: Step[]): Consequence[] {
  const redirects = new Set(
    (steps as CreateStep[]).flatMap(({ kind, place, versions }) =>
      kind === 'page-create' && currentFields(versions)['url'] ? childUrl(place.parent, place.name) : [],
    ),
  );
  const consequences = withoutStopovers(all).filter(({ urls }) => !urls || urls.from !== urls.to);
  const moves = consequences.flatMap(({ urls }) => urls ?? []);
  const taken = new Set(moves.map(({ to }) => to));
  const kept = moves.filter(({ from }) => redirects.has(from));
  const several = `These move, and their old URLs redirect: ${namedPages(kept.map(({ from }) => from))}.`;
  return consequences.flatMap(({ urls, ...plain }) => {
    if (!urls) return plain;
    const { from, to } = urls;
    const fate = taken.has(from) ? 'shows another page' : 'stops working';
    if (!redirects.has(from)) return { asks: `The page moves to ${to}, and its old URL, ${from}, ${fate}.` };
    if (urls !== kept[0]) return [];
    return { asks: kept.length > 1 ? several : `The page moves to ${to}, and ${from} redirects there.` };
  });
}

/** A move with the steps that follow from it. */
export function withLinks<S extends RelocatingStep>(
  { step, consequences }: { step: S; consequences: Consequence[] },
  { steps, marks, behindDrafts }: Links,
): Rehearsed<S> {
  return {
    step: { ...step, ...marks },
    consequences,
    afterwards: steps,
    facts: { links_updated_in: steps.map(({ ref }) => ref), behindDrafts },
  };
}
