import { ToolError } from '../../../common/errors.js';
import { isRecord } from '../../../common/records.js';
import { type Fields, textOf } from '../../model/document.js';
import { kindOfField } from '../../model/field-kinds.js';
import type { AutomadSite } from '../../steps/site.js';

/** A select field stores any text, and does nothing with one that is not among its theme's options. */
export async function checkSelectValues(site: AutomadSite, stored: Fields, fields: Fields): Promise<void> {
  const changed = Object.keys(fields).filter(
    (name) => kindOfField(name) === 'select' && fields[name] !== stored[name],
  );
  if (changed.length === 0) return;
  const all = await site.backend.themeOptions(
    textOf(fields['theme']) || (await site.backend.facts({ recent: true })).theme,
  );
  for (const name of changed) {
    // A field can borrow another's options by naming it.
    const options = typeof all[name] === 'string' ? all[all[name]] : all[name];
    if (!isRecord(options) || Object.hasOwn(options, textOf(fields[name]))) continue;
    const choices = Object.keys(options).map((value) => JSON.stringify(value));
    throw new ToolError(
      'VALIDATION',
      `${name} cannot be "${textOf(fields[name])}". Choose from: ${choices.join(', ')}.`,
    );
  }
}
