import { ToolError } from '../../../common/errors.js';
import { hashOf } from '../../../common/hash.js';
import { didYouMean } from '../../../common/near-matches.js';
import { pageOf, REPLY_CHARACTERS } from '../../../common/paging.js';
import { blocksOf } from '../../content/blocks.js';
import { fieldInParts, isUnchangedPart } from '../../content/field-parts.js';
import type { Format } from '../../content/field-values.js';
import { fieldFromInput, fieldToMarkdown } from '../../content/markdown-field.js';
import { referencesInField } from '../../content/references/references.js';
import { componentsIn, type Fields, type PageState, stateOf, textOf } from '../../model/document.js';
import { claimDocument, openDocument } from '../../steps/open-document.js';
import type { AutomadSite } from '../../steps/site.js';
import { findComponent, folded } from '../documents/component-names.js';
import { editDocument, type EditPlan, editPlan, editPlanWith } from '../documents/edit-document.js';

interface ComponentArguments {
  name: string;
  publish?: boolean;
}

function requireComponent(components: Fields[], given: string): Fields {
  const component = findComponent(components, given);
  if (component) return component;
  const hint = didYouMean(
    given,
    components.map(({ name }) => textOf(name)),
  );
  throw new ToolError(
    'NOT_FOUND',
    `No component "${given}".${hint || ' List the components for their names.'}`,
  );
}

/** The ids of the components that a block field or a component embeds. */
function embeddedIn(field: unknown): string[] {
  return referencesInField('+', field).flatMap(({ kind, target }) => (kind === 'component' ? target : []));
}

/** Automad would render such a component without end. */
function refuseCycle(components: Fields[], { id, name }: Fields): void {
  const byId = new Map(components.map((component) => [component['id'], component]));
  const reached = new Set(embeddedIn(byId.get(id)));
  for (const next of reached) for (const inner of embeddedIn(byId.get(next))) reached.add(inner);
  if (reached.has(textOf(id)))
    throw new ToolError(
      'VALIDATION',
      `"${textOf(name)}" would embed itself. Remove that component block from it.`,
    );
}

export interface ComponentRow {
  /** These two are as stored. */
  id: unknown;
  name: unknown;
  /** Markdown or `{blocks}`. */
  content?: unknown;
  too_long?: string;
}

export interface ComponentList {
  state: PageState;
  components: ComponentRow[];
  next?: number;
}

export async function listComponents(
  { name, format = 'markdown', offset }: { name?: string; format?: Format; offset?: number },
  site: AutomadSite,
): Promise<ComponentList> {
  const document = await openDocument(site, 'components');
  const context = { version: await site.backend.version() };
  const all = componentsIn(document.fields);
  const contentOf = (component: Fields): unknown =>
    format === 'markdown' ? fieldToMarkdown(component, context) : { blocks: blocksOf(component) };
  if (name !== undefined) {
    const component = requireComponent(all, name);
    const { fields, next } = fieldInParts('content', contentOf(component), offset);
    const row = { id: component['id'], name: component['name'], ...fields };
    return { state: stateOf(document), components: [row], next };
  }
  const rows = all.map((component): ComponentRow => {
    const content = contentOf(component);
    const fits = JSON.stringify(content).length <= REPLY_CHARACTERS;
    const shown = fits ? { content } : { too_long: 'Pass name to get it in parts.' };
    return { id: component['id'], name: component['name'], ...shown };
  });
  const { items, next } = pageOf(rows, offset);
  return { state: stateOf(document), components: items, next };
}

export interface ComponentHandle {
  id: string;
  /** The Markdown line that shows a new component. */
  embed?: string;
}

export async function planSetComponent(
  { name, content, new_name, publish }: ComponentArguments & { content?: string; new_name?: string },
  site: AutomadSite,
): Promise<EditPlan<ComponentHandle>> {
  const document = await claimDocument(site, 'components');
  const all = componentsIn(document.fields);
  const old = new_name === undefined ? findComponent(all, name) : requireComponent(all, name);
  if (content === undefined && new_name === undefined)
    throw new ToolError('VALIDATION', 'Nothing to set. Send content or new_name.');
  const title = new_name?.trim() ?? textOf(old?.['name'] ?? name.trim());
  if (title === '' && (!old || new_name)) throw new ToolError('VALIDATION', 'A component needs a name.');
  if (new_name && all.some((other) => other !== old && folded(other['name']) === folded(new_name)))
    throw new ToolError('CONFLICT', `A component is named "${title}" already. Choose another new_name.`);

  // Derived and not random, so that a confirmation plans the same id again.
  const id = textOf(old?.['id']) || hashOf([title, all.map((other) => other['id'])]).slice(0, 12);
  const context = { version: await site.backend.version() };
  const keeps =
    content === undefined || isUnchangedPart(title, content, old, () => fieldToMarkdown(old, context));
  const converted = keeps ? undefined : fieldFromInput(title, content, old, context);
  const component = {
    ...(old ?? { collapsed: false }),
    id,
    name: title,
    blocks: blocksOf(converted?.field ?? old),
  };
  const components = old ? all.map((other) => (other === old ? component : other)) : [...all, component];
  refuseCycle(components, component);
  const edit = await editDocument(site, document, { ...document.fields, components }, publish);
  return editPlanWith<ComponentHandle>(site, edit, {
    summary: `${old ? 'Update' : 'Create'} the component "${title}"`,
    notes: converted?.notes,
    extra: {
      id,
      embed: old ? undefined : `::component ${JSON.stringify({ id })}`,
    },
  });
}

export async function planDeleteComponent(
  { name, publish }: ComponentArguments,
  site: AutomadSite,
): Promise<EditPlan> {
  const document = await claimDocument(site, 'components');
  const all = componentsIn(document.fields);
  const component = requireComponent(all, name);
  const components = all.filter((other) => other !== component);
  const edit = await editDocument(site, document, { ...document.fields, components }, publish);
  return editPlan(site, edit, {
    summary: `Delete the component "${textOf(component['name'])}"`,
  });
}
