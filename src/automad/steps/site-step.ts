import type { Planning, Step, StepKind } from '../../changes/plan.js';
import type { Consequence } from '../../changes/rehearsal.js';
import type { DocumentRef, Versions } from '../model/document.js';
import type { PageMove } from '../model/moves.js';

/** What a step is rehearsed on. The site that its kind was made for has an overlay as its back end. */
export interface Scene extends Planning {
  /** Does a step to the overlay. */
  show(step: Step): Promise<void>;
  /** The steps of the change that is being taken back. Empty unless this is an undo. */
  undone: Step[];
  /** Tells the steps that were planned earlier, and come later, that a page is not where they expect it. */
  announce(moved: Moved): void;
}

/** A move, and what it does to a document that was read before it. */
export interface Moved {
  move: PageMove;
  /** True when the page did not go where the change that is being undone had found it. */
  astray?: boolean;
  relink(ref: DocumentRef, versions: Versions): Versions;
}

/** The documents that a change of address reaches. */
export interface LinkFacts {
  links_updated_in?: DocumentRef[];
  references_updated_in?: DocumentRef[];
  /** Those that still use a file or a component that goes. */
  used_by?: DocumentRef[];
  old_file_kept?: string[];
  /** Where a renamed or moved file ends up. */
  path?: string[];
  /** Sentences on a page that goes to the trash or comes back: its name, its privacy, links that cannot follow. */
  trash_notes?: string[];
  /** Where visitors keep an old address until a waiting draft is published. */
  behindDrafts?: DocumentRef[];
}

export interface Rehearsed<S extends Step> {
  /** As it will really run. Undefined when it must not. */
  step: S | undefined;
  consequences?: Consequence[];
  /** Steps that follow from it, to run before and after it. */
  first?: Step[];
  afterwards?: Step[];
  facts?: LinkFacts;
  /** Who still uses what the step takes away. It is asked after the last step, since later ones may mend that. */
  stranded?: Stranded;
}

export interface Stranded {
  /** `moves` are those since the step. */
  find(moves: Moved[]): Promise<DocumentRef[]>;
  asks(users: DocumentRef[]): string;
}

export interface SiteStepKind<S extends Step> extends StepKind<S> {
  /** Steps that must run before it, and on whose result it is rehearsed. */
  prepare?(step: S, scene: Scene): Promise<Rehearsed<S>>;
  /** Foresees all that the step does, and shows it. */
  rehearse(step: S, scene: Scene): Promise<Rehearsed<S>>;
  /** The same step on a site where a page has moved since it was planned. */
  afterMove?(step: S, moved: Moved): S;
}
