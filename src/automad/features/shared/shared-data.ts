import { ToolError } from '../../../common/errors.js';
import { didYouMean } from '../../../common/near-matches.js';
import { firstFew } from '../../../common/paging.js';
import { fieldInParts, type FittedFields, withinLimit } from '../../content/field-parts.js';
import { type Format, mergeFields, shownFields } from '../../content/field-values.js';
import { type Fields, type PageState, readable, stateOf, textOf } from '../../model/document.js';
import { claimDocument, type OpenDocument, openDocument } from '../../steps/open-document.js';
import type { AutomadSite } from '../../steps/site.js';
import { pagesBrokenByTheme } from '../../steps/theme-switch.js';
import { planDiscard, planPublish } from '../documents/draft-plans.js';
import { editDocument, type EditPlan, editPlan } from '../documents/edit-document.js';
import { checkSelectValues } from '../documents/select-options.js';

export type Part = 'shared' | 'components';

/** Every page that lacks a value takes the shared one, so these would hide, rename or redirect pages. */
const PAGE_ONLY = ['title', 'slug', 'url', 'template', 'private', 'hidden'];
const NAMED_PAGES = 10;

export interface SharedContent extends FittedFields {
  state: PageState;
}

export async function getShared(
  { format = 'markdown', field, offset }: { format?: Format; field?: string; offset?: number },
  site: AutomadSite,
): Promise<SharedContent> {
  const document = await openDocument(site, 'shared');
  const state = stateOf(document);
  const fields = shownFields(document.fields, format, { version: await site.backend.version() });
  if (field === undefined) return { state, ...withinLimit(fields, offset) };
  if (Object.hasOwn(fields, field)) return { state, ...fieldInParts(field, fields[field], offset) };
  throw new ToolError(
    'NOT_FOUND',
    `The shared data has nothing in ${field}. Its fields: ${Object.keys(fields).join(', ')}.`,
  );
}

/** Says which pages would answer 500 with the theme in `fields`. Throws for a theme that is missing altogether. */
async function themeProblem(site: AutomadSite, fields: Fields): Promise<string | undefined> {
  const theme = textOf(fields['theme']);
  if (theme === '') {
    const keys = (await site.backend.facts({ recent: true })).themes.map(({ key }) => key);
    throw new ToolError(
      'VALIDATION',
      `The shared data would have no theme, and every page would answer 500. Set theme to one of: ${keys.join(', ')}.`,
    );
  }
  const broken = await pagesBrokenByTheme(site, theme);
  const pages = firstFew(
    broken.map(({ url, template }) => `${url} (${template})`),
    NAMED_PAGES,
  );
  return pages && `${theme} lacks the template of ${pages.join(', ')}, which would answer 500.`;
}

/** Guards a theme that differs from `previous`, and any lack of one. */
async function refuseBreakingTheme(site: AutomadSite, previous: Fields, fields: Fields): Promise<void> {
  if (fields['theme'] && fields['theme'] === previous['theme']) return;
  const problem = await themeProblem(site, fields);
  if (problem) throw new ToolError('VALIDATION', `${problem} Give those pages another template first.`);
}

/** Refuses names that can only be a slip, and remarks on those that look like one. */
function checkNewNames(stored: Fields, sent: Fields): string[] {
  const known = Object.keys(stored).filter((name) => !name.startsWith(':'));
  return Object.entries(sent).flatMap(([name, value]) => {
    if (value === '' || value === null || value === stored[name]) return [];
    if (PAGE_ONLY.includes(name)) {
      const hint = name === 'title' ? " The site's name is sitename." : '';
      throw new ToolError(
        'VALIDATION',
        `${name} belongs to a page: set it with automad_pages update.${hint}`,
      );
    }
    if (known.includes(name)) return [];
    if (known.includes(`+${name}`))
      throw new ToolError('VALIDATION', `The shared data has no field "${name}". Did you mean +${name}?`);
    const hint = didYouMean(name, known);
    return hint ? `${name} is a new field.${hint}` : [];
  });
}

export async function planSetShared(
  { fields: sent, publish }: { fields: Fields; publish?: boolean },
  site: AutomadSite,
): Promise<EditPlan> {
  if (Object.keys(sent).length === 0)
    throw new ToolError('VALIDATION', 'Nothing to set. Send fields, such as {"sitename":"Acme"}.');
  const document = await claimDocument(site, 'shared');
  const nameNotes = checkNewNames(document.fields, sent);
  const { fields, notes } = mergeFields(document.fields, sent, { version: await site.backend.version() });
  await checkSelectValues(site, document.fields, fields);
  const edit = await editDocument(site, document, fields, publish);
  // Publishing releases a waiting draft too, so its theme counts as new.
  const previous = (!edit.step?.after.draft && readable(document.published)) || document.fields;
  await refuseBreakingTheme(site, previous, fields);
  return editPlan(site, edit, {
    summary: `Set shared ${Object.keys(sent).join(', ').slice(0, 200)}`,
    notes: [...notes, ...nameNotes],
  });
}

/** The named part, or else the only one that has a draft. */
async function openPart(site: AutomadSite, part: Part | undefined): Promise<OpenDocument<Part>> {
  if (part) return openDocument(site, part);
  const shared = await openDocument(site, 'shared');
  const components = await openDocument(site, 'components');
  if (shared.draft && components.draft)
    throw new ToolError(
      'VALIDATION',
      'The shared data and the components each have a draft. Pass part to choose one.',
    );
  return components.draft ? components : shared;
}

export async function planPublishShared({ part }: { part?: Part }, site: AutomadSite): Promise<EditPlan> {
  const document = await openPart(site, part);
  const plan = await planPublish(site, document);
  if (document.ref === 'components' || !document.draft) return plan;
  const published = readable(document.published);
  if (published) await refuseBreakingTheme(site, published, document.fields);
  // With the published theme unknown, pages that are broken already must not block the draft for good.
  const warning = published ? undefined : await themeProblem(site, document.fields);
  return warning ? { ...plan, caution: warning } : plan;
}

export async function planDiscardShared({ part }: { part?: Part }, site: AutomadSite): Promise<EditPlan> {
  return planDiscard(site, await openPart(site, part));
}
