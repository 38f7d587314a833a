import { ToolError } from '../../../common/errors.js';
import { versionsOf } from '../../model/document.js';
import type { DocumentStep } from '../../steps/document-rehearsal.js';
import type { OpenDocument } from '../../steps/open-document.js';
import type { AutomadSite } from '../../steps/site.js';
import { type EditPlan, editPlan, publishingEdit } from './edit-document.js';

export async function planPublish(site: AutomadSite, document: OpenDocument): Promise<EditPlan> {
  const edit = await publishingEdit(site, document, document.fields);
  return editPlan(site, edit, { summary: `Publish ${document.ref}` });
}

export async function planDiscard(site: AutomadSite, document: OpenDocument): Promise<EditPlan> {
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
  return { ...plan, preview: undefined };
}
