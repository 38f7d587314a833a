import { isRecord } from '../../../common/records.js';
import { mapStrings, rulesOf } from '../../content/block-types.js';
import { type BlockEntry, dataOf, typeOf, withChildren, withData } from '../../content/blocks.js';
import { mapFields, type PlacedText, type TextVisitor } from '../../content/document-texts.js';
import { completedEmbed } from '../../content/embeds.js';
import { atomsOf } from '../../content/inline-html.js';
import {
  mapBlockReferences,
  mapReferences,
  type ReferenceVisitor,
} from '../../content/references/references.js';
import { markupAtoms } from '../../content/visible-text.js';
import { type Fields, mapAllStrings } from '../../model/document.js';
import { holdsProse, kindOfField } from '../../model/field-kinds.js';

type Visit = (source: string, role: PlacedText['role']) => string;

/** They decide where a page is and whether it renders, and have actions of their own. */
const STRUCTURE = /^(slug|template|theme)$/;
const SETTING_KINDS = ['setting', 'select', 'tags', 'css', 'script', 'html', 'image', 'link'];
const ATTRIBUTE = /(\s([\w:-]+)\s*=\s*)(?:"([^"]*)"|'([^']*)'|([^\s"'>]+))/g;

function visitorAt(visit: TextVisitor, field: string, blockId?: string): Visit {
  return (source, role) => visit({ source, role, escaping: 'once', field, blockId, unseen: true });
}

/** What a visitor does not read of some HTML or Markdown: targets, attribute values, scripts and styles. */
function mapSyntax(source: string, isMarkdown: boolean, visit: Visit): string {
  const inTag = (tag: string): string =>
    tag.replace(
      ATTRIBUTE,
      (all, start: string, name: string, double?: string, single?: string, bare = '') => {
        const value = double ?? single ?? bare;
        const changed = visit(value, /^(href|src|action)$/i.test(name) ? 'address' : 'attribute');
        return changed === value ? all : `${start}"${changed.replaceAll('"', '&quot;')}"`;
      },
    );
  const inSyntax = (syntax: string): string => {
    if (!syntax.startsWith('<'))
      return /^(\]\(|https?:|mailto:| *\[)/.test(syntax) ? visit(syntax, 'address') : syntax;
    const [, start, body = '', end] = /^(<(?:script|style)\b[^>]*>)([^]*)(<\/\w+>)$/i.exec(syntax) ?? [];
    return start ? inTag(start) + visit(body, 'code') + end : inTag(syntax);
  };
  if (!/[<:]|\]\(/.test(source)) return source;
  return (isMarkdown ? markupAtoms(source) : atomsOf(source, 'once'))
    .map((atom) => (atom.kind === 'tag' ? inSyntax(atom.source) : atom.source))
    .join('');
}

function mapBlockKeys(
  tree: BlockEntry[],
  change: (entry: BlockEntry, key: string, value: unknown) => unknown,
): unknown[] {
  return tree.map((entry) => {
    const { block, children } = entry;
    const changes = Object.fromEntries(
      Object.entries(dataOf(block)).map(([key, value]) => [
        key,
        children && key === 'content' ? value : change(entry, key, value),
      ]),
    );
    let changed = withData(block, changes);
    if (changed !== block && typeOf(block) === 'embed')
      changed = withData(changed, completedEmbed(changes, dataOf(block)));
    return children?.length ? withChildren(changed, mapBlockKeys(children, change)) : changed;
  });
}

/** Visits link targets and file references, the recipient of a mail form and the source of an embed. */
export function mapDocumentLinks(fields: Fields, visit: TextVisitor): Fields {
  const visitTarget =
    (field: string, blockId?: string): ReferenceVisitor =>
    ({ kind, written, literal }) =>
      kind === 'component' || kind === 'template'
        ? undefined
        : visitorAt(visit, field, blockId)(written, literal ? 'code' : 'address');
  return mapFields(
    fields,
    (field, tree) =>
      mapBlockKeys(tree, ({ block, handle }, key, value) => {
        if (/^(mail to|embed source)$/.test(`${typeOf(block)} ${key}`))
          return mapStrings(value, (text) => visitorAt(visit, field, handle)(text, 'code'));
        // The player of an embed follows from its source.
        if (key === 'embed' && dataOf(block)['source']) return value;
        const alone = { type: typeOf(block), data: { [key]: value } };
        return dataOf(mapBlockReferences(alone, visitTarget(field, handle)))[key];
      }),
    (field, value) => mapReferences({ [field]: value }, visitTarget(field))[field],
  );
}

/** Visits all that `mapDocumentTexts` leaves out, but for ids and a page's structure: links, files, settings and code. */
export function mapDocumentSettings(fields: Fields, visit: TextVisitor): Fields {
  const inKey = (field: string, { block, handle }: BlockEntry, key: string, value: unknown): unknown => {
    const here = visitorAt(visit, field, handle);
    const rule = rulesOf(typeOf(block))?.[key];
    const role = rule?.role ?? '';
    if (/^(attribute|code|component|template)$/.test(role) || (key === 'embed' && dataOf(block)['source']))
      return value;
    if (role === 'html' || role === 'markup')
      return mapStrings(value, (text) => mapSyntax(text, role === 'markup', here));
    // A choice among fixed words is nothing to search.
    if (rule && !role && !isRecord(value) && !rule.accepts('any text')) return value;
    return mapAllStrings(value, (text) => here(text, role === 'link' ? 'address' : 'code'));
  };
  return mapFields(
    fields,
    (field, tree) => mapBlockKeys(tree, (entry, key, value) => inKey(field, entry, key, value)),
    (field, value) => {
      const kind = kindOfField(field);
      if (holdsProse(field, value)) return mapSyntax(value, kind === 'markdown', visitorAt(visit, field));
      if (STRUCTURE.test(field) || ![...SETTING_KINDS, 'text', 'markdown'].includes(kind)) return value;
      return visitorAt(visit, field)(value, kind === 'tags' ? 'plain' : kind === 'link' ? 'address' : 'code');
    },
  );
}
