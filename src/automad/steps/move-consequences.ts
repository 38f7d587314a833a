import type { Consequence } from '../../changes/rehearsal.js';
import type { Backend } from '../backend/backend.js';
import { filesFolder, type PageMove } from '../model/moves.js';
import { lastSegment } from '../model/page-urls.js';
import { automadSlugOf } from '../model/slug.js';
import type { Links, RelocatingStep } from './link-steps.js';
import type { Rehearsed } from './site-step.js';
import type { AutomadSite } from './site.js';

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

export function moveConsequences({ backend }: AutomadSite, { from, to }: PageMove): Consequence[] {
  const asks =
    from.url === to.url
      ? `The files of ${from.url} move to ${filesFolder(to)}, and their old addresses stop working.`
      : `The page moves to ${to.url}, and its old URL, ${from.url}, stops working.`;
  return [{ asks }, lostFolderName(backend, from.path)];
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
