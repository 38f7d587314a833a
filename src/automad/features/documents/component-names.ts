import { ToolError } from '../../../common/errors.js';
import { RECENT } from '../../backend/documents.js';
import { mapReferences, targetsIn } from '../../content/references/references.js';
import { componentsIn, type Fields, textOf } from '../../model/document.js';
import { readDocument } from '../../steps/open-document.js';
import type { AutomadSite } from '../../steps/site.js';

export function folded(name: unknown): string {
  return textOf(name).trim().normalize().toLowerCase();
}

/** By id, or by name in any letter case. */
export function findComponent(components: Fields[], given: string): Fields | undefined {
  const byId = components.find(({ id }) => id === given);
  const byName = components.filter(({ name }) => folded(name) === folded(given));
  if (byId || byName.length < 2) return byId ?? byName[0];
  const ids = byName.map(({ id }) => textOf(id)).join(', ');
  throw new ToolError(
    'VALIDATION',
    `Several components are named "${given}". Pass one of their ids: ${ids}.`,
  );
}

/** The components that a document can embed. Those that are being written count as they will be. */
export async function componentsFor(site: AutomadSite, fields: Fields): Promise<Fields[]> {
  const holder = 'components' in fields ? fields : (await readDocument(site, 'components', RECENT))?.fields;
  return componentsIn(holder ?? {});
}

/** Automad embeds a component by its id alone, so a new marker that gives its name gets the id. */
export async function withComponentIds(site: AutomadSite, stored: Fields, fields: Fields): Promise<Fields> {
  const old = new Set(targetsIn(stored, 'component'));
  if (targetsIn(fields, 'component').every((id) => old.has(id))) return fields;
  const components = await componentsFor(site, fields);
  return mapReferences(fields, ({ kind, target }) =>
    kind === 'component' && !old.has(target) ? textOf(findComponent(components, target)?.['id']) : undefined,
  );
}
