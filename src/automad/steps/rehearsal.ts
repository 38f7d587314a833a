import { kindOf } from '../../changes/executor.js';
import type { Planning, Step, StepState } from '../../changes/plan.js';
import type { Consequence, Foresight, Rehearsal } from '../../changes/rehearsal.js';
import { firstFew } from '../../common/paging.js';
import { Overlay } from '../backend/overlay/overlay.js';
import { CacheNote } from './cache-note.js';
import type { LinkFacts, Moved, Scene, SiteStepKind } from './site-step.js';
import { type AutomadSite, siteWith } from './site.js';
import { automadStepKinds } from './step-kinds.js';

/** Runs through a change on an overlay, and so finds the steps that it brings with it and what it must ask. */
export class SiteRehearsal implements Rehearsal {
  private readonly kinds: ReturnType<typeof automadStepKinds>;
  private readonly scene: Scene;
  private readonly steps: Step[] = [];
  private readonly consequences: Consequence[] = [];
  private readonly facts: LinkFacts[] = [];
  private readonly moves: Moved[] = [];
  private readonly cacheNote: CacheNote;

  constructor(site: AutomadSite, planning: Planning, undone: Step[]) {
    let overlay: Overlay | undefined;
    const overlaid = (): Overlay => (overlay ??= new Overlay(site.backend));
    const { caller, writing } = planning;
    this.cacheNote = new CacheNote(site);
    this.kinds = automadStepKinds(
      siteWith(site, {
        caller,
        writing,
        get backend() {
          return overlaid();
        },
      }),
    );
    this.scene = {
      ...planning,
      undone,
      announce: (moved) => void this.moves.push(moved),
      get overlay() {
        return overlaid();
      },
    };
  }

  inspect(planned: Step): Promise<StepState> {
    return this.kindOf(planned).inspect(this.rebased(planned, this.unforeseenMoves()));
  }

  add(planned: Step): Promise<void> {
    return this.take(this.rebased(planned, this.unforeseenMoves()));
  }

  result(): Foresight {
    const all = (name: keyof LinkFacts): string[] | undefined =>
      firstFew([...new Set(this.facts.flatMap((facts) => facts[name] ?? []))]);
    const behind = all('behindDrafts');
    const note =
      behind && `Some links on ${behind.join(', ')} follow only once the waiting draft is published.`;
    return {
      steps: this.steps,
      consequences: [...this.consequences, { asks: note }],
      facts: {
        links_updated_in: all('links_updated_in'),
        references_updated_in: all('references_updated_in'),
        used_by: all('used_by'),
        old_file_kept: all('old_file_kept')?.[0],
        links_behind_drafts: note,
        cache: this.cacheNote.text(),
      },
    };
  }

  /** An action plans all its steps on the site as it is, whereas each step of an undo expects the earlier ones. */
  private unforeseenMoves(): Moved[] {
    return this.scene.undone.length > 0 ? this.moves.filter(({ astray }) => astray) : this.moves;
  }

  private rebased(planned: Step, moves: Moved[]): Step {
    return moves.reduce((step, moved) => this.kindOf(step).afterMove?.(step, moved) ?? step, planned);
  }

  private async take(planned: Step): Promise<void> {
    this.scene.signal.throwIfAborted();
    const rehearsed = await this.kindOf(planned).rehearse(planned, this.scene);
    const { step, consequences = [], first = [], afterwards = [], facts = {} } = rehearsed;
    this.consequences.push(...consequences);
    this.facts.push(facts);
    if (step) await this.cacheNote.add(step);
    const known = this.moves.length;
    for (const follower of first) await this.take(this.rebased(follower, this.moves.slice(known)));
    if (step) this.steps.push(this.rebased(step, this.moves.slice(known)));
    for (const follower of afterwards) await this.take(this.rebased(follower, this.moves.slice(known)));
  }

  private kindOf(step: Step): SiteStepKind<Step> {
    return kindOf(this.kinds, step) as SiteStepKind<Step>;
  }
}
