import { changedSince } from '../../changes/executor.js';
import type { StepRun, StepState } from '../../changes/plan.js';
import { SettledError, ToolError } from '../../common/errors.js';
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
  samePublished,
  type Versions,
  versionsOf,
} from '../model/document.js';
import { refAfter } from '../model/moves.js';
import { lastSegment } from '../model/page-urls.js';
import { canBeCopied, changesPublished } from './document-change.js';
import { documentDiff } from './document-diff.js';
import { type DocumentStep, rehearseDocument } from './document-rehearsal.js';
import { readDocument } from './open-document.js';
import { publishRenamed } from './relocate.js';
import type { SiteStepKind } from './site-step.js';
import type { AutomadSite } from './site.js';
import { readBack } from './verification.js';

/** The document as the step finds it. */
function startOf({ before, after, drafted }: DocumentStep): Versions {
  return drafted ? { ...before, draft: readable(after.published) } : before;
}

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

  /** Undo needs the version that is about to be replaced, which a draft hides on a live site. */
  async function withPublishedRead(step: DocumentStep, run: StepRun<DocumentStep>): Promise<DocumentStep> {
    const { ref, before, mayHidePublished, ...rest } = step;
    const { behindDrafts } = site.backend;
    const isUnknown = hidesPublished(before) || mayHidePublished;
    if (!behindDrafts || !isUnknown || !changesPublished(step) || !canBeCopied(ref)) return step;
    const published = await behindDrafts.readPublished(ref, (spareCopy) =>
      run.remember({ ...step, spareCopy }),
    );
    const known = { ...rest, ref, before: { ...before, published } };
    run.remember(known);
    return known;
  }

  async function withoutSpareCopy(
    step: DocumentStep,
    remember: (step: DocumentStep) => void,
  ): Promise<DocumentStep> {
    const { spareCopy, ...bare } = step;
    if (!spareCopy) return step;
    await site.backend.behindDrafts?.remove(spareCopy, (copy) => remember({ ...step, spareCopy: copy }));
    remember(bare);
    return bare;
  }

  /** The hidden version shows once no draft is left: after a discard, or as Automad drops a draft that equals it. */
  async function withUncovered(step: DocumentStep): Promise<DocumentStep> {
    const { draft, published } = await readExisting(step.ref);
    return draft ? step : { ...step, before: { ...step.before, published }, after: { published } };
  }

  function noteOwnDraft({ ref, movesTo, draftBy, after }: DocumentStep, publishedAt?: string): void {
    if (draftBy && after.draft)
      site.ownDrafts.add(movesTo ?? ref, after.draft, {
        by: draftBy,
        published: after.published,
        publishedAt,
      });
  }

  /** The time stamp that a published version has on the site, where the step leaves it as it is. */
  function unchangedStamp({ ref, before }: DocumentStep): string | undefined {
    return before.draft ? site.ownDrafts.find(ref, before.draft)?.publishedAt : undefined;
  }

  return {
    async apply(planned, run) {
      let step = await withoutSpareCopy(planned, run.remember);
      if (planned.spareCopy && (await this.inspect(step)) !== 'before')
        throw new SettledError(
          'CONFLICT',
          `Someone else has changed ${step.ref} meanwhile, so nothing was published.`,
        );
      const { ref, movesTo, follows } = step;
      const hasArrived = movesTo && run.resuming && !(await site.backend.read(ref));
      const here = hasArrived ? movesTo : ref;
      const actual = run.resuming || step.begunByAutomad ? await readExisting(here) : undefined;
      if (actual && !run.resuming && !matchesVersions(actual, step.after) && !isOnlyRewritten(actual, step))
        throw changedSince(this, step);
      if (actual && !actual.draft && step.revealing)
        step = { ...step, before: { ...step.before, published: actual.published }, revealing: undefined };
      if (!hasArrived && (!actual || sameContent(actual.draft, step.before.draft)))
        step = await withPublishedRead(step, run);
      // Behind a draft, the step knows more than a read.
      const from =
        actual?.draft && matchesVersions(actual, startOf(step))
          ? startOf(step)
          : versionsOf(actual ?? startOf(step));
      const to = changesPublished(step) ? step.after : { ...step.after, published: from.published };
      noteOwnDraft(step, changesPublished(step) ? undefined : unchangedStamp(step));
      const at =
        movesTo && !hasArrived
          ? await publishRenamed(
              site,
              { ref: ref as PageUrl, from, to, name: step.folders?.[1] ?? lastSegment(movesTo) },
              step,
              run,
            )
          : await site.backend.write(here, from, to, { keepTimes: follows !== undefined });
      if (step.draftBy && to.draft && changesPublished(step))
        noteOwnDraft(step, (await readBack(site.backend.read(at)))?.publishedAt);
      if (hidesPublished(step.after) && !follows) return withUncovered(step);
      return at === (movesTo ?? ref) ? step : { ...step, movesTo: at as PageUrl };
    },

    async abandon(step) {
      const { ref, before } = await withoutSpareCopy(step, () => {});
      if (step.spareCopy) return;
      const actual = await readExisting(ref);
      await site.backend.write(
        ref,
        actual,
        hidesPublished(actual) ? { ...before, published: HIDDEN } : before,
      );
    },

    async inspect(step): Promise<StepState> {
      const { ref, before, after, movesTo = ref } = step;
      // Asked in any case, so that a site which is out of reach leaves the change in flight.
      if (step.spareCopy) return (await site.backend.read(step.spareCopy.url), 'partial');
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
      if (matchesVersions(actual, startOf(step))) return 'before';
      if (movesTo === ref && !step.revealing && matchesVersions(actual, after)) return 'after';
      if (isOnlyRewritten(actual, step)) return 'before';
      return isOnTheWay(actual, step) ? 'partial' : 'changed';
    },

    async showsThrough(step) {
      const { ref, movesTo = ref, after } = step;
      const actual = await site.backend.read(movesTo);
      if (!actual || after.draft) return false;
      if (movesTo !== ref) return !(await site.backend.read(ref));
      return changesPublished(step) && samePublished(actual, after);
    },

    invert: ({ ref, before, after, movesTo, folders, follows, ...step }): DocumentStep => ({
      kind: 'document',
      ref: movesTo ?? ref,
      before: after,
      after: before,
      movesTo: movesTo && (ref as PageUrl),
      folders: folders && [folders[1], folders[0]],
      follows,
      carried: step.carried,
      takesMentions: step.takesMentions,
      isNew: step.isNew,
    }),

    rehearse: (step, scene) => rehearseDocument(site, step, scene),

    afterMove: (step, moved) => ({
      ...step,
      ref: refAfter(step.ref, moved.move),
      movesTo: step.movesTo && refAfter(step.movesTo, moved.move),
      before: moved.relink(step.ref, step.before),
      after: moved.relink(step.ref, step.after),
    }),

    beginMany: () => site.backend.many?.begin([]),
    standsAlone: true,
    subject: (step) => step.ref,

    async diff(step) {
      const { ref, movesTo, folders, ahead } = step;
      if (ahead) return [];
      const what =
        movesTo === ref ? `the folder of ${ref} from ${folders?.join(' to ')}` : `${ref} to ${movesTo}`;
      return [...(movesTo ? [{ event: `rename ${what}` }] : []), ...(await documentDiff(site, step))];
    },
  };
}
