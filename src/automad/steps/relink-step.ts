import type { StepKind } from '../../changes/plan.js';
import { hashOf } from '../../common/hash.js';
import type { AutomadSite } from './site.js';
import { type DocumentStep, documentStepKind } from './document-step.js';
import { rewriteVersions } from '../backend/links.js';
import { type Relink, relinkFields } from '../features/media/file-references.js';

/**
 * Redirects a document's references to a file, in its draft and in its published version, each on its own. Where a
 * live site hides the published version behind the draft, the step first has to bring it to light.
 */
export interface RelinkStep extends Omit<DocumentStep, 'kind'> {
  kind: 'media-relink';
  relink: Relink;
  /** Marks the reverse of a step that found nothing to change, which later edits must not stand in the way of. */
  idle?: boolean;
}

export function isChange({ before, after }: RelinkStep): boolean {
  return hashOf(before) !== hashOf(after);
}

function isHidden(step: RelinkStep): boolean {
  return step.before.published === 'unreadable';
}

function asDocumentStep({ relink: _relink, ...step }: RelinkStep): DocumentStep {
  return { ...step, kind: 'document' };
}

/** The step, with what has been learnt about the versions that it starts from. */
function knowing(step: RelinkStep, { before, revealing }: DocumentStep): RelinkStep {
  const after = rewriteVersions(before, (fields) => relinkFields(fields, step.relink)) ?? before;
  return { ...step, before, after, revealing };
}

export function relinkStepKind(site: AutomadSite): StepKind<RelinkStep> {
  const documents = documentStepKind(site);

  return {
    async apply(planned, run) {
      if (planned.idle) return planned;
      const documentRun = {
        ...run,
        remember: (learnt: DocumentStep) => run.remember(knowing(planned, learnt)),
      };
      const hidden = isHidden(planned);
      const liftDraft = { ...asDocumentStep(planned), after: { published: planned.before.published } };
      const step = hidden ? knowing(planned, await documents.apply(liftDraft, documentRun)) : planned;
      await documents.apply(asDocumentStep(step), { ...documentRun, resuming: run.resuming || hidden });
      return step;
    },

    abandon: async (step) => documents.abandon?.(asDocumentStep(step)),

    async inspect(step) {
      if (step.idle) return 'after';
      const state = await documents.inspect(asDocumentStep(step));
      // Until the published version has been seen, a redirected draft is only half of the work.
      return state === 'after' && isHidden(step) ? 'partial' : state;
    },

    invert: (step) => (isChange(step) ? documents.invert(asDocumentStep(step)) : { ...step, idle: true }),
    writesBlindly: true,
    subject: (step) => step.ref,

    async diff(step, blobs) {
      const note = isHidden(step)
        ? `${step.ref}: any reference in the version behind the draft follows too\n`
        : '';
      return (await documents.diff(asDocumentStep(step), blobs)) + note;
    },
  };
}
