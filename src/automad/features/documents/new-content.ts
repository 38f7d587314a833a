import { ToolError } from '../../../common/errors.js';
import { todosIn } from '../../../common/placeholders.js';
import { type Block, type BlockEntry, dataOf, spliceBlocks, typeOf } from '../../content/blocks.js';
import { mapDocumentTexts, mapFields } from '../../content/document-texts.js';
import { unmaskableText, unmaskableHtml, unmaskableUrl } from '../../content/mail-masking.js';
import { fieldFromHtml } from '../../content/markdown-field.js';
import { mapReferences, referencesIn } from '../../content/references/references.js';
import { type Fields, textOf } from '../../model/document.js';
import type { AutomadSite } from '../../steps/site.js';
import { withWorkingAnchors } from './anchors.js';
import { withComponentIds } from './component-names.js';
import { deadEndNotes, refuseBrokenSnippets } from './dead-ends.js';
import { type Destination, findNewFiles, missingFileNotes } from './new-files.js';

/** A whole document is taken although its images have yet to follow, so that it need not be sent twice. */
const WHOLE_DOCUMENT_CHARACTERS = 1500;
/** Automad takes an address such as ms-word:… for a relative one, unless it starts with an entity. */
const ODD_SCHEME = /^[a-z](?=[a-z]*[+-][a-z+-]*:(?!\/\/))/i;

function textsIn(fields: Fields): string[] {
  const texts: string[] = [];
  mapDocumentTexts(fields, {}, ({ source }) => (texts.push(source), source));
  return texts;
}

/** An image that became plain HTML for its name can be a block, now that it has its stored one. */
function withImageBlocks(fields: Fields, names: string[]): Fields {
  const asImage = ({ block }: BlockEntry): unknown[] | undefined => {
    const code = typeOf(block) === 'raw' ? textOf(dataOf(block)['code']) : '';
    if (!code.startsWith('<figure><') || !names.some((name) => code.includes(`src="${name}"`)))
      return undefined;
    const [image, other] = fieldFromHtml('', code, {}).field.blocks;
    return image?.type === 'image' && !other
      ? [{ ...(block as Block), type: image.type, data: image.data }]
      : undefined;
  };
  return names.length === 0
    ? fields
    : mapFields(
        fields,
        (_field, tree) => spliceBlocks(tree, asImage),
        (_field, value) => value,
      );
}

function refuseNewTodo(stored: Fields, fields: Fields): void {
  const todos = todosIn(fields);
  const known = new Set(todos.length > 0 ? todosIn(stored) : []);
  const todo = todos.find((one) => !known.has(one));
  if (!todo) return;
  throw new ToolError(
    'VALIDATION',
    `${todo} is a placeholder. Write the value in its place. To keep those very words, pass publish: false and then publish.`,
  );
}

/** Makes the links and files that a write adds work for visitors, or says why they do not. What was stored stays. */
export async function withWorkingReferences(
  site: AutomadSite,
  stored: Fields,
  given: Fields,
  destination: Destination,
): Promise<{ fields: Fields; notes: string[] }> {
  const fields = await withComponentIds(site, stored, given);
  if (!destination.lenient) refuseNewTodo(stored, fields);
  await refuseBrokenSnippets(stored, fields);
  const oldTexts = new Set(textsIn(stored));
  const oldTargets = new Set(referencesIn(stored).map(({ target }) => target));
  const newText = textsIn(fields)
    .filter((text) => !oldTexts.has(text))
    .join('');
  const added = referencesIn(fields).filter(({ target }) => !oldTargets.has(target));
  const files = await findNewFiles(site, added, {
    ...destination,
    lenient: destination.lenient || newText.length > WHOLE_DOCUMENT_CHARACTERS,
  });
  const notes = [
    ...files.renamed.map(([written, name]) => `${written} is stored as ${name}, so that name is used.`),
    ...(site.isInterim ? [] : missingFileNotes(files)),
    ...(await deadEndNotes(site, added, fields, destination)),
  ];
  const linked = mapReferences(fields, ({ target, written, literal, holder }) => {
    if (oldTargets.has(target)) return undefined;
    const address = files.found.get(target) ?? written;
    if (literal || holder === 'url') return address;
    return unmaskableUrl(address).replace(ODD_SCHEME, (letter) => `&#${letter.charCodeAt(0)};`);
  });
  const anchored = withWorkingAnchors(stored, withImageBlocks(linked, [...files.found.values()]), notes);
  if (!newText.includes('@')) return { fields: anchored, notes };
  const unmaskable = mapDocumentTexts(anchored, {}, ({ source, role }) => {
    if (oldTexts.has(source) || role === 'code') return source;
    return role === 'attribute' ? unmaskableText(source) : unmaskableHtml(source);
  });
  return { fields: unmaskable, notes };
}
