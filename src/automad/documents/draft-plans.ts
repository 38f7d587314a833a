import type { AtomicPlan } from '../../changes/plan.js';
import { ToolError } from '../../common/errors.js';
import type { AutomadSite } from '../site.js';
import type { DocumentStep } from '../steps/document-step.js';
import { contentOf, type Fields, isPage, textOf, versionsOf } from '../store/document.js';
import { editPlan, publishingEdit } from './edit-document.js';
import { fieldsDiff } from './fields-diff.js';
import type { OpenDocument } from './open-document.js';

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
  // The template's other fields count too, because the draft may have emptied them.
  const known = isPage(ref)
    ? (site.store.templateFields(textOf(fields['theme']), textOf(fields['template'])) ?? [])
    : [];
  const names = new Set([
    ...Object.keys(contentOf(fields)),
    ...known,
    'private',
    'hidden',
    'tags',
    'date',
    'metaTitle',
    'metaDescription',
  ]);
  const rendered = await site.store.renderedVersions(ref, [...names]);
  const [published, draft] = rendered
    ? [oneBlockPerLine(rendered.published), oneBlockPerLine(rendered.draft)]
    : [undefined, fields];
  const label = rendered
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
      `${ref} was never published, so its draft is all there is. Use delete, which keeps it in the trash.`,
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
