import type { StepKind, StepRun, StepState } from '../../changes/plan.js';
import { ToolError } from '../../common/errors.js';
import { fieldsDiff } from '../content/fields-diff.js';
import type { AutomadSite } from './site.js';
import {
  currentFields,
  type Document,
  type DocumentRef,
  type Fields,
  readable,
  sameContent,
  samePublished,
  type Versions,
  versionsOf,
} from '../model/document.js';
import { lastSegment } from '../model/page-urls.js';

/** Changes the draft or the published version of a page, the shared data or the components. */
export interface DocumentStep {
  kind: 'document';
  ref: DocumentRef;
  before: Versions;
  after: Versions;
  /** The page's new URL, when publishing renames it. */
  movesTo?: DocumentRef;
  /** True when the resulting draft holds only Sitewright's work. */
  ownDraft?: boolean;
  /** Set while the draft is taken away to read the published version behind it. */
  revealing?: boolean;
}

/** A published version that one side cannot read is taken to agree. */
export function matchesVersions(actual: Versions | undefined, expected: Versions): boolean {
  if (!actual || !sameContent(actual.draft, expected.draft)) return false;
  return (
    actual.published === 'unreadable' ||
    expected.published === 'unreadable' ||
    samePublished(actual, expected)
  );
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

export function documentStepKind(site: AutomadSite): StepKind<DocumentStep> {
  async function readExisting(ref: DocumentRef): Promise<Document> {
    const document = await site.store.read(ref);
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
      await site.store.write(
        step.ref,
        { published: 'unreadable' },
        { draft: from.draft, published: 'unreadable' },
      );
      run.remember({ ...step, revealing: true });
      await site.store.write(step.ref, from, { published: 'unreadable' });
    }
    const { published } = await readExisting(step.ref);
    const after = step.after.published === 'unreadable' ? { ...step.after, published } : step.after;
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
      let from = run.resuming ? versionsOf(await readExisting(step.ref)) : step.before;
      const onlyDrafts = step.after.draft !== undefined && samePublished(step.before, step.after);
      if (step.before.published === 'unreadable' && !onlyDrafts) {
        step = await reveal(step, from, run);
        from = { published: step.before.published };
      }
      const to = samePublished(step.before, step.after)
        ? { ...step.after, published: from.published }
        : step.after;
      if (step.ownDraft && to.draft) site.ownDrafts.add(step.ref, to.draft, step.after.published);
      const at = await site.store.write(step.ref, from, to, step.movesTo && lastSegment(step.movesTo));
      if (to.draft && step.after.published === 'unreadable') return withDroppedDraft(step);
      return at === (step.movesTo ?? step.ref) ? step : { ...step, movesTo: at };
    },

    async abandon({ ref, before }) {
      const actual = await readExisting(ref);
      await site.store.write(
        ref,
        actual,
        actual.published === 'unreadable' ? { ...before, published: 'unreadable' } : before,
      );
    },

    async inspect(step): Promise<StepState> {
      const actual = await site.store.read(step.ref);
      if (step.movesTo) {
        const occupant = await site.store.read(step.movesTo);
        if (occupant) return !actual && matchesVersions(occupant, step.after) ? 'after' : 'changed';
      }
      if (!actual) return 'changed';
      if (matchesVersions(actual, step.before)) return 'before';
      if (!step.movesTo && !step.revealing && matchesVersions(actual, step.after)) return 'after';
      return isOnTheWay(actual, step) ? 'partial' : 'changed';
    },

    invert: ({ ref, before, after, movesTo }): DocumentStep => ({
      kind: 'document',
      ref: movesTo ?? ref,
      before: after,
      after: before,
      movesTo: movesTo && ref,
    }),

    writesBlindly: true,
    subject: (step) => step.ref,
    shiftsOthers: (step) => step.movesTo !== undefined,

    async diff({ ref, before, after, movesTo }) {
      const context = { version: await site.store.version() };
      const rename = movesTo ? `rename ${ref} to ${movesTo}; links to it follow\n` : '';
      const drafted = after.draft && !sameContent(before.draft, after.draft);
      const draftDiff =
        drafted || (before.draft && samePublished(before, after))
          ? fieldsDiff(`${ref} (draft)`, currentFields(before), currentFields(after), context)
          : '';
      if (samePublished(before, after)) return draftDiff;
      const shownBefore = before.published === 'unreadable' ? before.draft : before.published;
      return rename + fieldsDiff(ref, shownBefore, readable(after.published), context) + draftDiff;
    },
  };
}
