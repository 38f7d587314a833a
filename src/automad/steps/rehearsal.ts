import { kindOf } from '../../changes/executor.js';
import type { Planning, Step, StepState } from '../../changes/plan.js';
import type { Consequence, Foresight, Rehearsal } from '../../changes/rehearsal.js';
import { firstFew } from '../../common/paging.js';
import { Overlay } from '../backend/overlay/overlay.js';
import { relocated, relocationOf } from '../model/moves.js';
import { CacheNote } from './cache-note.js';
import { movedOn, type RelocatingStep } from './link-steps.js';
import { inViewOfRedirects } from './move-consequences.js';
import { overlaidDrafts } from './own-drafts.js';
import { overlaidRecords } from './records.js';
import { type OverlaidSite, showStep } from './show-step.js';
import type { LinkFacts, Moved, Rehearsed, Scene, SiteStepKind, Stranded } from './site-step.js';
import { type AutomadSite, siteWith } from './site.js';
import { automadStepKinds } from './step-kinds.js';

export interface RehearsalOptions {
  /** The steps of the change that is being taken back, if one is. */
  undone?: Step[];
  /** True when each step is planned on the result of the earlier ones, and not on the site as it is. */
  inOrder?: boolean;
  /** Whether a follower can be left out, because a later step writes what it would. */
  isSuperseded?(follower: Step): boolean;
}

/** Runs through a change on an overlay, and so finds the steps that it brings with it and what it must ask. */
export class SiteRehearsal implements Rehearsal {
  /** The site as the steps so far leave it. */
  readonly shown: OverlaidSite;
  readonly steps: Step[] = [];
  private readonly kinds: ReturnType<typeof automadStepKinds>;
  private readonly scene: Scene;
  private readonly consequences: Consequence[] = [];
  private readonly facts: { facts: LinkFacts; movesKnown: number }[] = [];
  private readonly moves: Moved[] = [];
  private readonly stranded: { stranded: Stranded; consequence: Consequence; movesKnown: number }[] = [];
  private readonly cacheNote: CacheNote;
  private lasting?: Promise<Moved[]>;

  constructor(
    private readonly site: AutomadSite,
    planning: Planning,
    private readonly options: RehearsalOptions,
  ) {
    let overlay: Overlay | undefined;
    const { caller, writing, blobs } = planning;
    this.cacheNote = new CacheNote(site);
    this.shown = siteWith(site, {
      caller,
      writing,
      ownDrafts: overlaidDrafts(site.ownDrafts),
      records: overlaidRecords(site.records),
      get backend() {
        return (overlay ??= new Overlay(site.backend));
      },
    });
    this.kinds = automadStepKinds(this.shown);
    this.scene = {
      ...planning,
      undone: options.undone ?? [],
      announce: (moved) => void this.moves.push(moved),
      // Theme files can be changed with no site connected.
      show: async (step) =>
        site.settings.source.type === 'none' ? undefined : showStep(this.shown, step, blobs),
    };
  }

  async inspect(planned: Step): Promise<StepState> {
    return this.kindOf(planned).inspect(this.rebased(planned, await this.unforeseenMoves()));
  }

  async add(planned: Step): Promise<void> {
    return this.take(this.rebased(planned, await this.unforeseenMoves()));
  }

  async result(): Promise<Foresight> {
    for (const { stranded, consequence, movesKnown } of this.stranded.splice(0)) {
      const users = await stranded.find(this.moves.slice(movesKnown));
      if (users.length > 0) consequence.asks = stranded.asks(users);
      this.facts.push({ facts: { used_by: users }, movesKnown: this.moves.length });
    }
    const all = (name: keyof LinkFacts): string[] | undefined =>
      firstFew([
        ...new Set(
          this.facts.flatMap(({ facts, movesKnown }) =>
            (facts[name] ?? []).map((address) => this.finalAddress(address, movesKnown)),
          ),
        ),
      ]);
    const [path] = all('path') ?? [];
    const behind = all('behindDrafts');
    const note =
      behind && `Some links on ${behind.join(', ')} follow only once the waiting draft is published.`;
    return {
      steps: this.steps,
      consequences: [...inViewOfRedirects(this.consequences, this.steps), { asks: note }],
      facts: {
        links_updated_in: all('links_updated_in'),
        references_updated_in: all('references_updated_in'),
        used_by: all('used_by'),
        old_file_kept: all('old_file_kept')?.[0],
        links_behind_drafts: note,
        cache: this.cacheNote.text(),
        trash_notes: firstFew([...new Set(this.facts.flatMap(({ facts }) => facts.trash_notes ?? []))]),
        ...(path && { path }),
      },
    };
  }

  /** A later step may move what a fact names. */
  private finalAddress(address: string, movesKnown: number): string {
    return this.moves.slice(movesKnown).reduce((at, { move }) => relocated(at, relocationOf(move)), address);
  }

  /** An action plans all its steps on the site as it is, whereas each step of an undo expects the earlier ones. */
  private async unforeseenMoves(): Promise<Moved[]> {
    if (this.options.inOrder) return [];
    if (this.scene.undone.length === 0) return this.moves;
    return [...(await this.lastingMoves()), ...this.moves.filter(({ astray }) => astray)];
  }

  /** A folder that a follower gave a plain name keeps it, which the steps that ran before it do not know. */
  private lastingMoves(): Promise<Moved[]> {
    return (this.lasting ??= Promise.all(
      (this.scene.undone as RelocatingStep[]).flatMap(({ follows, moved }) =>
        follows && moved ? movedOn(this.site, moved) : [],
      ),
    ));
  }

  private rebased(planned: Step, moves: Moved[]): Step {
    return moves.reduce((step, moved) => this.kindOf(step).afterMove?.(step, moved) ?? step, planned);
  }

  private async take(planned: Step): Promise<void> {
    this.scene.signal.throwIfAborted();
    const kind = this.kindOf(planned);
    const prepared = await kind.prepare?.(planned, this.scene);
    const ready = prepared && (await this.leadUpTo(prepared));
    const rehearsed = await kind.rehearse(ready ?? planned, this.scene);
    const known = this.moves.length;
    const step = await this.leadUpTo(rehearsed);
    if (step) this.steps.push(step);
    for (const follower of rehearsed.afterwards ?? [])
      if (!this.options.isSuperseded?.(follower))
        await this.take(this.rebased(follower, this.moves.slice(known)));
  }

  /** Takes the steps that come first, and returns the step itself as they leave it. */
  private async leadUpTo(rehearsed: Rehearsed<Step>): Promise<Step | undefined> {
    const { step, consequences = [], first = [], facts = {}, stranded } = rehearsed;
    this.consequences.push(...consequences);
    if (stranded) {
      const consequence: Consequence = {};
      this.consequences.push(consequence);
      this.stranded.push({ stranded, consequence, movesKnown: this.moves.length });
    }
    this.facts.push({ facts, movesKnown: this.moves.length });
    if (step) await this.cacheNote.add(step);
    const known = this.moves.length;
    for (const follower of first) await this.take(this.rebased(follower, this.moves.slice(known)));
    return step && this.rebased(step, this.moves.slice(known));
  }

  private kindOf(step: Step): SiteStepKind<Step> {
    return kindOf(this.kinds, step) as SiteStepKind<Step>;
  }
}
