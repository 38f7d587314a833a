import type { Step } from '../../changes/plan.js';
import type { Consequence } from '../../changes/rehearsal.js';
import type { Backend } from '../backend/backend.js';
import { currentFields, type PageUrl } from '../model/document.js';
import { filesFolder, type PageMove } from '../model/moves.js';
import { childUrl, lastSegment } from '../model/page-urls.js';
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

/** What is said instead when the same change puts a redirect at the old URL. */
export interface MoveConsequence extends Consequence {
  ifRedirected?: { url: PageUrl; asks: string };
}

export function moveConsequences({ backend }: AutomadSite, { from, to }: PageMove): MoveConsequence[] {
  const address: MoveConsequence =
    from.url === to.url
      ? { asks: `The files of ${from.url} move to ${filesFolder(to)}, and their old addresses stop working.` }
      : {
          asks: `The page moves to ${to.url}, and its old URL, ${from.url}, stops working.`,
          ifRedirected: {
            url: from.url,
            asks: `The page moves to ${to.url}, and ${from.url} redirects there.`,
          },
        };
  return [address, lostFolderName(backend, from.path)];
}

/** The consequences of a change, in view of the redirects that its steps create. */
export function inViewOfRedirects(consequences: MoveConsequence[], steps: Step[]): Consequence[] {
  const redirects = new Set(
    (steps as CreateStep[]).flatMap(({ kind, place, versions }) =>
      kind === 'page-create' && currentFields(versions)['url'] ? childUrl(place.parent, place.name) : [],
    ),
  );
  const kept = consequences.flatMap(({ ifRedirected: move }) =>
    move && redirects.has(move.url) ? move : [],
  );
  const several = `These move, and their old URLs redirect: ${namedPages(kept.map(({ url }) => url))}.`;
  return consequences.flatMap(({ ifRedirected: move, ...plain }) => {
    if (!move || !redirects.has(move.url)) return plain;
    return move === kept[0] ? { asks: kept.length > 1 ? several : move.asks } : [];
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
