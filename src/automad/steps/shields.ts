import { changedSince } from '../../changes/executor.js';
import type { Step, StepRun } from '../../changes/plan.js';
import { masked, mentions, unmasked } from '../content/references/automad-rewriting.js';
import { type DocumentRef, hashWithoutSlug, mapVersions, type PageUrl } from '../model/document.js';
import { oldPaths, type PageMove, refAfter, relocationOf } from '../model/moves.js';
import { readDocument } from './open-document.js';
import type { SiteStepKind } from './site-step.js';
import type { AutomadSite } from './site.js';
import { readBack } from './verification.js';

// Where a back end cannot move a page quietly, Automad looks for the old address in each document's draft, and then
// rewrites both its versions. So a draft in which it finds nothing shields the document, and visitors see none of it.

interface Shield {
  ref: DocumentRef;
  /** The content of a document that had no draft, by which it is known again. */
  revision?: string;
}

export interface ShieldingStep extends Step {
  /** The documents that Automad is known to rewrite rightly, and so is left to. */
  carried?: DocumentRef[];
  /** Journalled while they are up. */
  shields?: { move: PageMove; documents: Shield[] };
}

async function lift(
  { backend }: AutomadSite,
  { ref: before, revision }: Shield,
  move: PageMove,
): Promise<void> {
  const after = refAfter(before, move);
  const moved = await backend.read(after);
  const [ref, document] = moved || after === before ? [after, moved] : [before, await backend.read(before)];
  if (!document) return;
  const clean = mapVersions(document, unmasked) ?? document;
  // Saving before the discard also replaces the shield in Automad's own history.
  await backend.write(ref, document, clean);
  if (!clean.draft || revision !== hashWithoutSlug(clean.draft)) return;
  // Automad has dropped the draft already if it equals the published version to the letter.
  const saved = await backend.read(ref);
  if (saved?.draft && revision === hashWithoutSlug(saved.draft))
    await backend.write(ref, saved, { published: saved.published });
}

async function liftAll<S extends ShieldingStep>(site: AutomadSite, step: S): Promise<S> {
  const { shields, ...bare } = step;
  for (const shield of shields?.documents ?? []) await lift(site, shield, shields!.move);
  return bare as S;
}

/**
 * Runs `relocate` so that Automad rewrites nothing but what the step leaves to it. A page that moves by being
 * published has no draft by then: `relocate` publishes it masked, and passes its URL as `own`.
 */
export async function shielded<S extends ShieldingStep, T>(
  site: AutomadSite,
  {
    step,
    run,
    move,
    own,
  }: { step: S; run: StepRun<S>; move: PageMove; own?: { ref: PageUrl; masked: boolean } },
  relocate: () => Promise<T>,
): Promise<T> {
  const paths = oldPaths(relocationOf(move));
  const rewritten = await site.backend.rewrittenByMove(move);
  // The version that is about to be published may embed a component that no page does yet.
  const embedded: DocumentRef[] = own && !site.backend.can.moveQuietly ? ['components'] : [];
  const refs = [...new Set([...rewritten, ...embedded])].filter(
    (ref) => ref !== own?.ref && !step.carried?.includes(ref),
  );
  const read = await Promise.all(refs.map(async (ref) => ({ ref, document: await readDocument(site, ref) })));
  const exposed = read.flatMap(({ ref, document }) =>
    document && mentions(document.fields, paths) ? { ref, document } : [],
  );
  const documents: Shield[] = [
    ...(own?.masked ? [{ ref: own.ref }] : []),
    ...exposed.map(({ ref, document }) => ({
      ref,
      revision: document.draft ? undefined : hashWithoutSlug(document.fields),
    })),
  ];
  if (documents.length === 0) return relocate();
  const shielding = { ...step, shields: { move, documents } };
  run.remember(shielding);
  try {
    for (const { ref, document } of exposed)
      await site.backend.write(ref, document, {
        draft: masked(document.fields, paths),
        published: document.published,
      });
    return await relocate();
  } finally {
    run.remember(await readBack(liftAll(site, shielding)));
  }
}

/** A step that was cut short with its shields up takes them down before anything else. */
export function liftingShields<S extends ShieldingStep>(
  site: AutomadSite,
  kind: SiteStepKind<S>,
): SiteStepKind<S> {
  return {
    ...kind,
    async inspect(step) {
      // Asked in any case, so that a site which is out of reach leaves the change in flight.
      const state = await kind.inspect(step);
      return step.shields ? 'partial' : state;
    },
    async apply(planned, run) {
      if (!planned.shields) return kind.apply(planned, run);
      const step = await liftAll(site, planned);
      run.remember(step);
      const state = await kind.inspect(step);
      if (state === 'changed') throw changedSince(kind, step);
      return state === 'after' ? step : kind.apply(step, run);
    },
    async abandon(step) {
      const bare = await liftAll(site, step);
      await kind.abandon?.(bare);
    },
  };
}
