import type { AtomicPlan } from '../../../changes/plan.js';
import { ToolError } from '../../../common/errors.js';
import type { AutomadSite } from '../../steps/site.js';
import type { DocumentStep } from '../../steps/document-step.js';
import { contentOf, type Fields, sameContent, textOf, versionsOf } from '../../model/document.js';
import { editPlan, publishingEdit } from './edit-document.js';
import { fieldsDiff } from '../../content/fields-diff.js';
import type { OpenDocument } from '../../steps/open-document.js';

/** Rendered blocks come as one line; a line for each makes the diff readable. */
function oneBlockPerLine(fields: Fields): Fields {
  const split = (value: unknown): string =>
    textOf(value).replace(/\s*(<\/(?:p|h\d|li|tr|figure|pre|blockquote)>)\s*/g, '$1\n');
  return Object.fromEntries(Object.entries(fields).map(([name, value]) => [name, split(value)]));
}

/** What a draft changes when the published version cannot be read: the two as visitors would get them. */
async function hiddenDraftDiff(
  site: AutomadSite,
  document: OpenDocument,
  direction: 'publish' | 'discard',
): Promise<string | undefined> {
  if (document.published !== 'unreadable') return undefined;
  const { ref, fields } = document;
  const context = { version: await site.store.version() };
  // Fields that the draft lacks count too, because it may have emptied them.
  const names = new Set([...Object.keys(contentOf(fields)), ...site.store.possibleFields(ref)]);
  const rendered = await site.store.renderedVersions(ref, [...names]);
  const unknown = Object.fromEntries(
    Object.entries(contentOf(fields)).filter(([name]) => rendered && !(name in rendered.draft)),
  );
  const comparable = rendered && {
    published: oneBlockPerLine(rendered.published),
    draft: { ...oneBlockPerLine(rendered.draft), ...unknown },
  };
  // Not every change shows when rendered, and an empty diff would say that there is none.
  const differs = comparable && !sameContent(comparable.published, comparable.draft);
  const [published, draft] = differs ? [comparable.published, comparable.draft] : [undefined, fields];
  const label = differs
    ? `${ref} (as rendered)`
    : `${ref} (the whole draft; the site does not reveal the published version)`;
  return direction === 'publish'
    ? fieldsDiff(label, published, draft, context)
    : fieldsDiff(label, draft, published, context);
}

/** Publishes a document's draft. One that holds someone else's work needs a confirmation. */
export async function planPublish(
  site: AutomadSite,
  document: OpenDocument,
): Promise<AtomicPlan<DocumentStep>> {
  const edit = await publishingEdit(site, document, document.fields);
  const confirm = document.foreignDraft
    ? 'This draft holds changes made outside Sitewright. All of the diff goes live.'
    : undefined;
  const plan = await editPlan(site, edit, { summary: `Publish ${document.ref}`, confirm });
  return { ...plan, diff: await hiddenDraftDiff(site, document, 'publish') };
}

export async function planDiscard(
  site: AutomadSite,
  document: OpenDocument,
): Promise<AtomicPlan<DocumentStep>> {
  const { ref, draft, published } = document;
  if (!published) {
    throw new ToolError(
      'VALIDATION',
      `${ref} has no published version to go back to, as far as Automad tells. Use delete, which keeps it in the trash.`,
    );
  }
  const step: DocumentStep | undefined = draft && {
    kind: 'document',
    ref,
    before: versionsOf(document),
    after: { published },
  };
  const plan = await editPlan(site, { document, step }, { summary: `Discard the draft of ${ref}` });
  return { ...plan, preview: undefined, diff: await hiddenDraftDiff(site, document, 'discard') };
}
