import { changedSince } from '../../changes/executor.js';
import type { StepRun, StepState } from '../../changes/plan.js';
import { ToolError } from '../../common/errors.js';
import { withoutMentions } from '../content/references/automad-rewriting.js';
import {
  type Document,
  type DocumentRef,
  type Fields,
  HIDDEN,
  hidesPublished,
  mapVersions,
  matchesVersions,
  type PageUrl,
  readable,
  sameContent,
  type Versions,
  versionsOf,
} from '../model/document.js';
import { refAfter } from '../model/moves.js';
import { lastSegment } from '../model/page-urls.js';
import { changesPublished } from './document-change.js';
import { documentDiff } from './document-diff.js';
import { type DocumentStep, rehearseDocument } from './document-rehearsal.js';
import { readDocument } from './open-document.js';
import { publishRenamed } from './relocate.js';
import type { SiteStepKind } from './site-step.js';
import type { AutomadSite } from './site.js';

/** Whether a document holds nothing but content that the step itself reads or writes. */
function isOnTheWay(actual: Document, { before, after, revealing }: DocumentStep): boolean {
  const loosely = (fields: Fields): Fields => ({ ...fields, slug: '', private: false });
  const known = [before, after].flatMap(({ draft, published }) => [draft, readable(published)]);
  return (
    (revealing === true && !actual.draft) ||
    known.some((fields) => fields && sameContent(loosely(fields), loosely(actual.fields)))
  );
}

/** Whether a document differs from what a link step expects only in what Automad does to an address. */
function isOnlyRewritten(actual: Document, { before, follows, begunByAutomad }: DocumentStep): boolean {
  if (!follows || !begunByAutomad) return false;
  const neutral = (versions: Versions): Versions =>
    mapVersions(versions, (fields) => withoutMentions(fields, follows)) ?? versions;
  return matchesVersions(neutral(actual), neutral(before));
}

export function documentStepKind(site: AutomadSite): SiteStepKind<DocumentStep> {
  async function readExisting(ref: DocumentRef): Promise<Document> {
    const document = await readDocument(site, ref);
    if (!document) throw new ToolError('NOT_FOUND', `No page at ${ref}.`);
    return document;
  }

  /** Undo needs the version that is about to be replaced, and a live site shows it only without the draft. */
  async function reveal(
    step: DocumentStep,
    from: Versions,
    run: StepRun<DocumentStep>,
  ): Promise<DocumentStep> {
    if (from.draft) {
      // Saving first proves that the site will take the draft back.
      await site.backend.write(step.ref, { published: HIDDEN }, { draft: from.draft, published: HIDDEN });
      run.remember({ ...step, revealing: true });
      await site.backend.write(step.ref, from, { published: HIDDEN });
    }
    const { published } = await readExisting(step.ref);
    const after = hidesPublished(step.after) ? { ...step.after, published } : step.after;
    const revealed = { ...step, before: { ...step.before, published }, after, revealing: undefined };
    run.remember(revealed);
    return revealed;
  }

  /** Automad drops a draft that equals the published version, which we could not read to foresee it. */
  async function withDroppedDraft(step: DocumentStep): Promise<DocumentStep> {
    const { draft, published } = await readExisting(step.ref);
    return draft ? step : { ...step, before: { ...step.before, published }, after: { published } };
  }

  return {
    async apply(planned, run) {
      let step = planned;
      const { ref, movesTo, draftBy, follows } = step;
      const hasArrived = movesTo && run.resuming && !(await site.backend.read(ref));
      const here = hasArrived ? movesTo : ref;
      const actual = run.resuming || step.begunByAutomad ? await readExisting(here) : undefined;
      if (actual && !run.resuming && !matchesVersions(actual, step.after) && !isOnlyRewritten(actual, step))
        throw changedSince(this, step);
      let from = actual ? versionsOf(actual) : step.before;
      const onlyDrafts = step.after.draft !== undefined && !changesPublished(step);
      if (hidesPublished(step.before) && !onlyDrafts) {
        step = await reveal(step, from, run);
        from = { published: step.before.published };
      }
      const to = changesPublished(step) ? step.after : { ...step.after, published: from.published };
      if (draftBy && to.draft)
        site.ownDrafts.add(movesTo ?? ref, to.draft, { by: draftBy, published: step.after.published });
      const at =
        movesTo && !hasArrived
          ? await publishRenamed(
              site,
              { ref: ref as PageUrl, from, to, name: step.folders?.[1] ?? lastSegment(movesTo) },
              step,
              run,
            )
          : await site.backend.write(here, from, to, { keepTimes: follows !== undefined });
      if (to.draft && hidesPublished(step.after) && !follows) return withDroppedDraft(step);
      return at === (movesTo ?? ref) ? step : { ...step, movesTo: at as PageUrl };
    },

    async abandon({ ref, before }) {
      const actual = await readExisting(ref);
      await site.backend.write(
        ref,
        actual,
        hidesPublished(actual) ? { ...before, published: HIDDEN } : before,
      );
    },

    async inspect(step): Promise<StepState> {
      const { ref, before, after, movesTo = ref } = step;
      if (
        !step.movesTo &&
        !step.revealing &&
        sameContent(before.draft, after.draft) &&
        !changesPublished(step)
      )
        return 'after';
      const actual = await readDocument(site, ref);
      const occupant = movesTo === ref ? undefined : await site.backend.read(movesTo);
      if (occupant && actual) return 'changed';
      if (occupant)
        return matchesVersions(occupant, after)
          ? 'after'
          : isOnTheWay(occupant, step)
            ? 'partial'
            : 'changed';
      if (!actual) return 'changed';
      if (matchesVersions(actual, before)) return 'before';
      if (movesTo === ref && !step.revealing && matchesVersions(actual, after)) return 'after';
      if (isOnlyRewritten(actual, step)) return 'before';
      return isOnTheWay(actual, step) ? 'partial' : 'changed';
    },

    invert: ({ ref, before, after, movesTo, folders, follows, carried, takesMentions }): DocumentStep => ({
      kind: 'document',
      ref: movesTo ?? ref,
      before: after,
      after: before,
      movesTo: movesTo && (ref as PageUrl),
      folders: folders && [folders[1], folders[0]],
      follows,
      carried,
      takesMentions,
    }),

    rehearse: (step, scene) => rehearseDocument(site, step, scene),

    afterMove: (step, moved) => ({
      ...step,
      ref: refAfter(step.ref, moved.move),
      movesTo: step.movesTo && refAfter(step.movesTo, moved.move),
      before: moved.relink(step.ref, step.before),
      after: moved.relink(step.ref, step.after),
    }),

    standsAlone: true,
    subject: (step) => step.ref,

    async diff(step) {
      const { ref, movesTo, folders } = step;
      const what =
        movesTo === ref ? `the folder of ${ref} from ${folders?.join(' to ')}` : `${ref} to ${movesTo}`;
      return [...(movesTo ? [{ event: `rename ${what}` }] : []), ...(await documentDiff(site, step))];
    },
  };
}
