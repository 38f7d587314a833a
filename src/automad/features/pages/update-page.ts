import { ToolError } from '../../../common/errors.js';
import { type Fields, type PageUrl, textOf } from '../../model/document.js';
import { childUrl, lastSegment, parentUrl } from '../../model/page-urls.js';
import { freeName, slugOf } from '../../model/slug.js';
import { claimPage, type OpenDocument } from '../../steps/open-document.js';
import type { AutomadSite } from '../../steps/site.js';
import { type DocumentEdit, editDocument, type EditPlan, editPlan } from '../documents/edit-document.js';
import { namesInTheWay } from '../redirects/redirect-pages.js';
import { mergePageFields, type PageValues, sentFields, slugOfTitle } from './page-fields.js';

export interface UpdateArguments extends PageValues {
  url: string;
  publish?: boolean;
  redirect?: boolean;
  expected_revision?: string;
  /** The same, by the name that it has in the reply of get. */
  revision?: string;
}

export interface PageUpdate {
  edit: DocumentEdit;
  notes: string[];
  /** How to keep the URL, where a new title changes it. */
  caution?: string;
}

/** As in Automad, a slug made from the title follows the title, and one chosen by hand stays. */
async function slugAfter(
  site: AutomadSite,
  page: OpenDocument<PageUrl>,
  sent: Fields,
  fields: Fields,
  claimed: Set<string>,
): Promise<string> {
  const old = textOf(page.fields['slug']);
  const follows =
    !('slug' in sent) &&
    fields['title'] !== page.fields['title'] &&
    [slugOfTitle(page.fields), slugOf(textOf(page.fields['title']))].includes(old);
  const wanted = follows ? slugOfTitle(fields) : textOf(fields['slug']);
  if (wanted === old || wanted === lastSegment(page.ref)) return wanted;
  const parent = parentUrl(page.ref);
  const claimedHere = [...claimed].filter((url) => parentUrl(url) === parent).map(lastSegment);
  const taken = (await namesInTheWay(site, { parent, name: wanted })).filter(
    (name) => name !== lastSegment(page.ref),
  );
  const slug = freeName(wanted, [...taken, ...claimedHere]);
  if (slug !== wanted && !follows)
    throw new ToolError(
      'CONFLICT',
      `${childUrl(parent, wanted)} is taken. Choose another slug, such as ${slug}.`,
    );
  claimed.add(childUrl(parent, slug));
  return slug;
}

export function waitingMoveNote(newUrl: PageUrl): string {
  return `The page moves to ${newUrl} when it is published.`;
}

/** `claimed` collects the new URLs of a batch, so that two of its pages cannot take the same one. */
export async function pageUpdate(
  site: AutomadSite,
  page: OpenDocument<PageUrl>,
  args: UpdateArguments,
  claimed: Set<string> = new Set(),
): Promise<PageUpdate> {
  const sent = sentFields(args);
  if (Object.keys(sent).length === 0 && !args.publish && !args.revision)
    throw new ToolError('VALIDATION', 'Nothing to update. Send fields, title, tags or another value.');
  if (page.ref === '/' && 'slug' in sent)
    throw new ToolError('VALIDATION', 'The home page is always at /, so it takes no slug.');
  const { fields, notes } = await mergePageFields(site, page.fields, sent);
  if (page.ref !== '/') fields['slug'] = await slugAfter(site, page, sent, fields, claimed);
  const edit = await editDocument(site, page, fields, args.publish);

  const newUrl =
    fields['slug'] !== page.fields['slug']
      ? childUrl(parentUrl(page.ref), textOf(fields['slug']))
      : undefined;
  if (newUrl && !edit.move && !site.isInterim) notes.push(waitingMoveNote(newUrl));
  if (newUrl && !edit.move && args.redirect)
    notes.push('Pass redirect: true to publish as well: none is made before.');
  const follows = newUrl && !('slug' in sent) && !args.redirect;
  return {
    edit,
    notes,
    caution: follows ? `Pass slug "${textOf(page.fields['slug'])}" to keep the URL.` : undefined,
  };
}

export async function planUpdate(args: UpdateArguments, site: AutomadSite): Promise<EditPlan> {
  const page = await claimPage(site, args.url, args.expected_revision ?? args.revision);
  const { edit, notes, caution } = await pageUpdate(site, page, args);
  return editPlan(site, edit, { summary: `Update ${page.ref}`, caution, notes });
}
