import { ToolError } from '../../../common/errors.js';
import { didYouMean } from '../../../common/near-matches.js';
import { type MergedFields, mergeFields } from '../../content/field-values.js';
import { plainTextOf } from '../../content/plain-text.js';
import { type Fields, textOf } from '../../model/document.js';
import { lacks } from '../../model/releases.js';
import { slugOf } from '../../model/slug.js';
import type { AutomadSite } from '../../steps/site.js';
import { checkSelectValues } from '../documents/select-options.js';
import { chooseTemplate } from './templates.js';

/** Reserved fields, which every template has whether or not it shows them. */
const RESERVED =
  /^(title|url|slug|date|tags|hidden|private|theme|template|sitename|lang|meta(Title|Description)|openGraphImage|syntaxTheme|custom[A-Z]\w+)$/;
const NAMED_ARGUMENTS = ['title', 'template', 'slug', 'private', 'hidden', 'date', 'tags'] as const;

export type PageValues = { [name in (typeof NAMED_ARGUMENTS)[number]]?: unknown } & { fields?: Fields };

/** A value means the same whether it arrives as an argument or inside `fields`. */
export function sentFields(values: PageValues): Fields {
  const sent = Object.fromEntries(Object.entries(values.fields ?? {}).filter(([, value]) => value !== null));
  for (const name of NAMED_ARGUMENTS) {
    if (values[name] === undefined) continue;
    if (name in sent && JSON.stringify(sent[name]) !== JSON.stringify(values[name])) {
      throw new ToolError('VALIDATION', `${name} and fields.${name} differ. Send one of them.`);
    }
    sent[name] = values[name];
  }
  return sent;
}

/** Words in angle brackets count, unless they are markup. */
export function slugOfTitle(fields: Fields): string {
  return slugOf(plainTextOf(textOf(fields['title']).replace(/&[lg]t;/g, ' ')));
}

/** A field that the template lacks is stored and never shown, which is nearly always a slip of the name. */
async function unusedFieldNotes(site: AutomadSite, stored: Fields, fields: Fields): Promise<string[]> {
  const version = await site.backend.version();
  const isReserved = (name: string): boolean =>
    name === 'openGraphTitle' ? !lacks(version, name) : RESERVED.test(name);
  const added = Object.keys(fields).filter((name) => !(name in stored) && !isReserved(name));
  if (added.length === 0) return [];
  const template = textOf(fields['template']);
  const known = site.backend.templateFields(textOf(fields['theme']), template);
  return added.flatMap((name) => {
    if (!known || known.includes(name)) return [];
    if (known.includes(`+${name}`))
      throw new ToolError(
        'VALIDATION',
        `The template ${template} has no field "${name}". Did you mean +${name}?`,
      );
    return `The template ${template} does not show ${name}.${didYouMean(name, known)}`;
  });
}

function futureDateNotes(stored: Fields, fields: Fields): string[] {
  const date = textOf(fields['date']);
  // A day without a time begins at local midnight, not at that of UTC.
  const isAhead = Date.parse(date.includes('T') ? date : `${date}T00:00`) > Date.now();
  if (!isAhead || date === stored['date']) return [];
  return [
    'The date is in the future, but Automad does not schedule: once published, the page shows at once. Keep it a draft until then.',
  ];
}

/** A page's fields with the sent ones validated and laid over them. */
export async function mergePageFields(
  site: AutomadSite,
  stored: Fields,
  sent: Fields,
): Promise<MergedFields> {
  const { fields, notes } = mergeFields(stored, sent, { version: await site.backend.version() });
  // PHP takes "0" for an empty title.
  if ('title' in sent && ['', '0'].includes(textOf(fields['title']))) {
    throw new ToolError('VALIDATION', 'title cannot be blank or "0". Give the page a name.');
  }
  if (fields['slug'] !== stored['slug'])
    fields['slug'] = fields['slug'] ? slugOf(textOf(fields['slug'])) : slugOfTitle(fields);
  if (fields['template'] !== stored['template'] || fields['theme'] !== stored['theme']) {
    const { template, theme } = await chooseTemplate(
      site,
      textOf(fields['template']),
      textOf(fields['theme']),
    );
    Object.assign(fields, { template }, theme && { theme });
  }
  await checkSelectValues(site, stored, fields);
  return {
    fields,
    notes: [...notes, ...futureDateNotes(stored, fields), ...(await unusedFieldNotes(site, stored, fields))],
  };
}
