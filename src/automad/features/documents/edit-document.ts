import type { AtomicPlan } from '../../../changes/plan.js';
import { ToolError } from '../../../common/errors.js';
import { relinked } from '../../content/references/addresses.js';
import {
  type DocumentRef,
  type Fields,
  isPage,
  mayHidePublished,
  type PageUrl,
  readable,
  revisionOf,
  sameContent,
  samePublished,
  textOf,
  type Versions,
  versionsOf,
} from '../../model/document.js';
import { type PageMove, relocationOf } from '../../model/moves.js';
import { lastSegment, parentUrl } from '../../model/page-urls.js';
import type { DocumentStep } from '../../steps/document-rehearsal.js';
import type { OpenDocument } from '../../steps/open-document.js';
import { renameOf } from '../../steps/relocate.js';
import type { AutomadSite } from '../../steps/site.js';
import { redirectedAway, type Visibility, visibilityOf } from '../../steps/visibility.js';
import { namesInTheWay } from '../redirects/redirect-pages.js';
import { withWorkingReferences } from './new-content.js';
import { sideEffectsOf } from './side-effects.js';

const FOREIGN_DRAFT =
  'A draft that someone else left is waiting, and this edit joined it. Use publish to review and release both.';
const OWN_DRAFT = 'A draft was waiting, and this edit joined it. Use publish to release it.';

/** One document's change, ready to be a step of any plan. */
export interface DocumentEdit {
  document: OpenDocument;
  /** Undefined when nothing changes. */
  step?: DocumentStep;
  /** Set when publishing renames the page. */
  move?: PageMove;
  /** Why the result is a draft, when the caller did not ask for one. */
  draftReason?: string;
  /** What was done about its new links and files, or is still wrong with them. */
  notes?: string[];
}

/** Publishing moves a page to its slug. */
async function renameOnPublishing(
  site: AutomadSite,
  { ref, published }: OpenDocument,
  fields: Fields,
): Promise<PageMove | undefined> {
  const name = textOf(fields['slug']);
  if (!isPage(ref) || ref === '/' || name === (readable(published)?.['slug'] ?? lastSegment(ref)))
    return undefined;
  const taken = await namesInTheWay(site, { parent: parentUrl(ref), name });
  const move = await renameOf(site, ref, name);
  if (move.from.path === move.to.path) return undefined;
  if (taken.includes(name))
    throw new ToolError('CONFLICT', `${move.to.url} is taken. Update ${ref} with another slug.`);
  return move;
}

/** The step that publishes `fields`, whoever wrote them. */
export async function publishingEdit(
  site: AutomadSite,
  document: OpenDocument,
  fields: Fields,
): Promise<DocumentEdit> {
  const move = await renameOnPublishing(site, document, fields);
  const relinking = move && {
    relocation: relocationOf(move),
    before: move.from,
    after: move.to,
    site: await site.backend.addresses(),
  };
  const after = { published: relinking ? relinked(fields, relinking) : fields };
  return { document, move, step: stepBetween(site, document, after, move?.to.url) };
}

function stepBetween(
  site: AutomadSite,
  document: OpenDocument,
  after: Versions,
  movesTo?: PageUrl,
): DocumentStep | undefined {
  if (sameContent(document.draft, after.draft) && samePublished(document, after)) return undefined;
  return {
    kind: 'document',
    ref: document.ref,
    before: versionsOf(document),
    after,
    movesTo,
    mayHidePublished: mayHidePublished(document) || undefined,
    draftBy: after.draft && !document.foreignDraft ? site.caller : undefined,
  };
}

function endsAsDraft(document: OpenDocument, publish: boolean | undefined): boolean {
  return document.foreignDraft || !(publish ?? !document.draft);
}

/**
 * Gives a document new fields under the draft rules. It is published, unless `publish` is false or a draft is
 * waiting. `publish: true` releases a waiting draft of our own, but never someone else's.
 */
export async function editUnderDraftRules(
  site: AutomadSite,
  document: OpenDocument,
  fields: Fields,
  publish?: boolean,
): Promise<DocumentEdit> {
  if (!endsAsDraft(document, publish)) return publishingEdit(site, document, fields);
  const draft = sameContent(fields, readable(document.published)) ? undefined : fields;
  const draftReason = document.foreignDraft ? FOREIGN_DRAFT : publish === false ? undefined : OWN_DRAFT;
  return {
    document,
    draftReason,
    step: stepBetween(site, document, { draft, published: document.published }),
  };
}

/** The same for what a caller wrote, whose new links and files are looked at first. */
export async function editDocument(
  site: AutomadSite,
  document: OpenDocument,
  wanted: Fields,
  publish?: boolean,
): Promise<DocumentEdit> {
  const { fields, notes } = await withWorkingReferences(site, document.fields, wanted, {
    at: document.ref,
    lenient: endsAsDraft(document, publish),
  });
  return { ...(await editUnderDraftRules(site, document, fields, publish)), notes };
}

async function visibilityAfter(
  site: AutomadSite,
  ref: DocumentRef,
  { document, step, draftReason }: DocumentEdit,
): Promise<Visibility> {
  return (step && redirectedAway(step)) ?? visibilityOf(site, ref, step?.after ?? document, draftReason);
}

export interface EditReply extends Visibility {
  ok: true;
  /** These two are set for a page. */
  url?: PageUrl;
  revision?: string;
  notes?: string[];
}

/** What to tell the caller about an edit. `done` is its step as it happened. */
export async function editReply(
  site: AutomadSite,
  { document, draftReason }: DocumentEdit,
  done: DocumentStep | undefined,
): Promise<EditReply> {
  const ref = done?.movesTo ?? document.ref;
  const versions = done?.after ?? document;
  const visibility = await visibilityAfter(site, ref, { document, step: done, draftReason });
  return {
    ok: true,
    url: isPage(ref) ? ref : undefined,
    ...visibility,
    revision: isPage(ref) ? revisionOf(versions) : undefined,
  };
}

export interface EditPreview {
  would_publish: boolean;
  why?: string;
  notes?: string[];
}

export type EditPlan<Extra extends object = object> = AtomicPlan<
  DocumentStep,
  EditReply & Extra,
  EditPreview & Extra
>;

export interface EditPlanOptions {
  /** Such as "Update /about". */
  summary: string;
  caution?: string;
  notes?: string[];
}

/** A whole plan for one document's edit. */
export function editPlan(site: AutomadSite, edit: DocumentEdit, options: EditPlanOptions): Promise<EditPlan> {
  return editPlanWith(site, edit, { ...options, extra: {} });
}

/** Like `editPlan`, with `extra` added to the reply and to previews. */
export async function editPlanWith<Extra extends object>(
  site: AutomadSite,
  edit: DocumentEdit,
  options: EditPlanOptions & { extra: Extra },
): Promise<EditPlan<Extra>> {
  const { summary, extra } = options;
  // Where a page is written, the back end looks anew at what hides it.
  if (!(site.writing && edit.step) && isPage(edit.document.ref))
    await site.backend.summary(edit.document.ref);
  const notes = [...(options.notes ?? []), ...(edit.notes ?? []), ...(await sideEffectsOf(site, edit.step))];
  const { ref } = edit.document;
  const shared = {
    ...extra,
    notes: notes.length > 0 ? notes : undefined,
  };
  // Asked now, while a live site's cache is warm; the reply then finds the answer at hand.
  const visibility = await visibilityAfter(site, ref, edit);
  return {
    summary,
    target: ref,
    caution: options.caution,
    preview: { would_publish: visibility.published, why: visibility.why, ...shared },
    steps: edit.step ? [edit.step] : [],
    reply: async ([done]) => ({ ...(await editReply(site, edit, done)), ...shared }),
  };
}
