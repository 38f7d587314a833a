import type { AtomicPlan, Reply } from '../../../changes/plan.js';
import { ToolError } from '../../../common/errors.js';
import { firstFew } from '../../../common/paging.js';
import type { AutomadSite } from '../../steps/site.js';
import type { DocumentStep } from '../../steps/document-step.js';
import {
  type DocumentRef,
  type Fields,
  isPage,
  type PageUrl,
  readable,
  revisionOf,
  sameContent,
  samePublished,
  textOf,
  type Versions,
  versionsOf,
} from '../../model/document.js';
import { linkingDocuments, pageMove } from '../../backend/linking-documents.js';
import { linkRewriter, type PageMove } from '../../backend/links.js';
import { lastSegment, parentUrl } from '../../model/page-urls.js';
import type { OpenDocument } from '../../steps/open-document.js';
import { sideEffectsOf } from './side-effects.js';
import { redirectedAway, type Visibility, visibilityOf } from '../../steps/visibility.js';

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
}

/** The documents whose links a move rewrites, for a preview. */
export async function linksFollowing(site: AutomadSite, ...moves: PageMove[]): Promise<Reply> {
  const linking = await linkingDocuments(site.store, ...moves);
  const hiding = firstFew(
    linking.flatMap(({ ref, document }) => (document.published === 'unreadable' ? ref : [])),
  );
  return {
    links_updated_in: firstFew(linking.map(({ ref }) => ref)),
    links_behind_drafts:
      hiding && `Some links on ${hiding.join(', ')} follow only once the waiting draft is published.`,
  };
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
  const taken = await site.store.takenNames(parentUrl(ref));
  const move = await pageMove(site.store, ref, parentUrl(ref), name);
  if (move.path[0] === move.path[1]) return undefined;
  if (taken.includes(name))
    throw new ToolError('CONFLICT', `${move.url[1]} is taken. Update ${ref} with another slug.`);
  return move;
}

/** The step that publishes `fields`, whoever wrote them. */
export async function publishingEdit(
  site: AutomadSite,
  document: OpenDocument,
  fields: Fields,
): Promise<DocumentEdit> {
  const move = await renameOnPublishing(site, document, fields);
  const after = { published: move ? linkRewriter(move)(fields) : fields };
  return { document, move, step: stepBetween(document, after, move?.url[1] as PageUrl | undefined) };
}

function stepBetween(document: OpenDocument, after: Versions, movesTo?: PageUrl): DocumentStep | undefined {
  if (sameContent(document.draft, after.draft) && samePublished(document, after)) return undefined;
  return {
    kind: 'document',
    ref: document.ref,
    before: versionsOf(document),
    after,
    movesTo,
    ownDraft: !document.foreignDraft,
  };
}

/**
 * Gives a document new fields under the draft rules. It is published, unless `publish` is false or a draft is
 * waiting. `publish: true` releases a waiting draft of our own, but never someone else's.
 */
export async function editDocument(
  site: AutomadSite,
  document: OpenDocument,
  fields: Fields,
  publish?: boolean,
): Promise<DocumentEdit> {
  if (!document.foreignDraft && (publish ?? !document.draft)) return publishingEdit(site, document, fields);
  const draft = sameContent(fields, readable(document.published)) ? undefined : fields;
  const draftReason = document.foreignDraft ? FOREIGN_DRAFT : publish === false ? undefined : OWN_DRAFT;
  return { document, draftReason, step: stepBetween(document, { draft, published: document.published }) };
}

async function visibilityAfter(
  site: AutomadSite,
  ref: DocumentRef,
  { document, step, draftReason }: DocumentEdit,
): Promise<Visibility> {
  return (step && redirectedAway(step)) ?? visibilityOf(site, ref, step?.after ?? document, draftReason);
}

/** What to tell the caller about an edit. `done` is its step as it happened. */
export async function editReply(
  site: AutomadSite,
  { document, draftReason }: DocumentEdit,
  done: DocumentStep | undefined,
): Promise<Reply> {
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

export interface EditPlanOptions {
  /** Such as "Update /about". */
  summary: string;
  confirm?: string;
  notes?: string[];
  /** Added to the reply and to previews. */
  extra?: Reply;
}

/** A whole plan for one document's edit. */
export async function editPlan(
  site: AutomadSite,
  edit: DocumentEdit,
  options: EditPlanOptions,
): Promise<AtomicPlan<DocumentStep>> {
  const { summary, extra } = options;
  const effects = await sideEffectsOf(site, edit.step);
  const notes = [...(options.notes ?? []), ...effects.notes];
  const { ref } = edit.document;
  const shared = {
    ...extra,
    ...(edit.move && (await linksFollowing(site, edit.move))),
    notes: notes.length > 0 ? notes : undefined,
  };
  // Asked now, while a live site's cache is warm; the reply then finds the answer at hand.
  const visibility = await visibilityAfter(site, ref, edit);
  return {
    summary,
    target: ref,
    confirm:
      options.confirm ??
      effects.confirm ??
      (edit.move && `The page moves to ${edit.move.url[1]}, and its old URL stops working.`),
    preview: { would_publish: visibility.published, why: visibility.why, ...shared },
    irreversible: firstPublicationNote(site, edit),
    steps: edit.step ? [edit.step] : [],
    reply: async ([done]) => ({ ...(await editReply(site, edit, done)), ...shared }),
  };
}

function firstPublicationNote(site: AutomadSite, { step }: DocumentEdit): string | undefined {
  const isFirst =
    step && !step.before.published && step.after.published && site.settings.source.type === 'live';
  return isFirst
    ? 'A live site cannot unpublish: undo restores the draft and hides the page by making its published version private.'
    : undefined;
}
