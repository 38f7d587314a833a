import type { Difference } from '../../changes/diff.js';
import { fieldsDiff } from '../content/fields-diff.js';
import {
  contentOf,
  currentFields,
  type DocumentRef,
  type Fields,
  hidesPublished,
  readable,
  sameContent,
  textOf,
} from '../model/document.js';
import { changesPublished, type DocumentChange } from './document-change.js';
import type { AutomadSite } from './site.js';

/** Rendered blocks come as one line; a line for each makes the diff readable. */
function oneBlockPerLine(fields: Fields): Fields {
  const split = (value: unknown): string =>
    textOf(value).replace(/\s*(<\/(?:p|h\d|li|tr|figure|pre|blockquote)>)\s*/g, '$1\n');
  return Object.fromEntries(Object.entries(fields).map(([name, value]) => [name, split(value)]));
}

/** A draft and the published version that it hides, as visitors would get them where that shows a difference. */
async function comparable(
  { backend }: AutomadSite,
  ref: DocumentRef,
  fields: Fields,
): Promise<{ label: string; published?: Fields; draft: Fields }> {
  const rendered = await backend.renderedVersions(ref, fields);
  const unknown = Object.entries(contentOf(fields)).filter(([name]) => rendered && !(name in rendered.draft));
  const published = rendered && oneBlockPerLine(rendered.published);
  const draft = rendered && { ...oneBlockPerLine(rendered.draft), ...Object.fromEntries(unknown) };
  // Not every change shows when rendered, and an empty diff would say that there is none.
  return draft && !sameContent(published, draft)
    ? { label: `${ref} (as rendered)`, published, draft }
    : { label: `${ref} (the whole draft; the site does not reveal the published version)`, draft: fields };
}

export async function documentDiff(site: AutomadSite, step: DocumentChange): Promise<Difference[]> {
  const { ref, before, after } = step;
  const context = { version: await site.backend.version() };
  if (hidesPublished(before) && before.draft && !after.draft) {
    const { label, published, draft } = await comparable(site, ref, before.draft);
    if (hidesPublished(after)) return fieldsDiff(label, draft, published, context);
    return [
      ...fieldsDiff(label, published, draft, context),
      ...fieldsDiff(ref, before.draft, currentFields(after), context),
    ];
  }
  const drafted = after.draft && !sameContent(before.draft, after.draft);
  const draftDiff =
    drafted || (before.draft && !changesPublished(step))
      ? fieldsDiff(`${ref} (draft)`, currentFields(before), currentFields(after), context)
      : [];
  if (changesPublished(step)) {
    const shownBefore = hidesPublished(before) ? before.draft : readable(before.published);
    return [...fieldsDiff(ref, shownBefore, readable(after.published), context), ...draftDiff];
  }
  const unseen = step.begunByAutomad && hidesPublished(before);
  return unseen
    ? [...draftDiff, { event: `${ref}: Automad updates the text links of the version behind the draft too` }]
    : draftDiff;
}
