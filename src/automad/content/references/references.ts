import { decodeHTMLAttribute } from 'entities/decode';
import { isRecord } from '../../../common/records.js';
import { type Fields, mapAllStrings, textOf } from '../../model/document.js';
import { holdsAddresses, kindOfField } from '../../model/field-kinds.js';
import { mapStrings, type Role, rulesOf } from '../block-types.js';
import {
  blocksOf,
  childrenOf,
  dataOf,
  idOf,
  typeOf,
  walkBlocks,
  withBlocks,
  withChildren,
  withData,
} from '../blocks.js';
import { type Span, spansInCss, spansInHtml, spansInList, spansInSnippet } from './in-html.js';
import { spansInMarkdown } from './in-markdown.js';

/** Something that content points at. Moves, media, search and the check know references from here alone. */
export interface Reference {
  /** A `context` is the page that a list starts at, and a `template` a file below packages/. */
  kind: Span['kind'] | 'component' | 'template';
  /** A URL, a path or a pattern, or a component's id. */
  target: string;
  /** The target as it is stored, entities and all. */
  written: string;
  /** The id of its block, or else the name of its field. */
  holder?: string;
  /** True where Automad takes the text for a file's name, so that it must not be percent-encoded. */
  literal?: boolean;
  /** True where visitors need not meet it: the link of a button without text, or one of several patterns. */
  optional?: boolean;
  /** The alternative text of an image that can have one. */
  alt?: string;
}

/** Returns what is to be written in place of a reference, or undefined to leave it. */
export type ReferenceVisitor = (reference: Reference) => string | undefined;

type Traits = Pick<Reference, 'literal' | 'optional' | 'alt'>;

const MARKUP: Partial<Record<string, (text: string) => Span[]>> = {
  html: spansInHtml,
  markup: spansInMarkdown,
  markdown: spansInMarkdown,
  text: spansInMarkdown,
  snippet: spansInSnippet,
  css: spansInCss,
};

function visited(written: string, kind: Reference['kind'], traits: Traits, visit: ReferenceVisitor): string {
  const target = (traits.literal ? written : decodeHTMLAttribute(written)).trim();
  return (target && visit({ kind, target, written, ...traits })) || written;
}

function mapSpans(text: string, spans: Span[], traits: Traits, visit: ReferenceVisitor): string {
  let mapped = '';
  let at = 0;
  for (const { start, end, kind, alt } of spans.sort((a, b) => a.start - b.start)) {
    if (start < at) continue;
    mapped += text.slice(at, start) + visited(text.slice(start, end), kind, { ...traits, alt }, visit);
    at = end;
  }
  return mapped + text.slice(at);
}

function mapList(list: string, kind: Span['kind'], visit: ReferenceVisitor): string {
  const optional = !/^[^*,]+\.\w{3,4}(\?\d+x\d+)?$/.test(list);
  return mapSpans(list, spansInList(list, kind), { literal: kind !== 'link', optional }, visit);
}

function mapKey(value: unknown, role: Role, traits: Traits, visit: ReferenceVisitor): unknown {
  if (role === 'attribute' || role === 'code') return value;
  if (role === 'style') {
    const image = isRecord(value) && mapKey(value['backgroundImage'], 'image', {}, visit);
    return image && image !== value['backgroundImage'] ? { ...value, backgroundImage: image } : value;
  }
  return mapStrings(value, (text) => {
    if (role === 'html' || role === 'markup' || role === 'snippet')
      return mapSpans(text, MARKUP[role]!(text), {}, visit);
    if (role === 'files') return mapList(text, 'file', visit);
    return visited(text, role, { ...traits, literal: role !== 'link' }, visit);
  });
}

/** One block, without those inside it. */
export function mapBlockReferences(block: unknown, visitOwn: ReferenceVisitor): unknown {
  const type = typeOf(block);
  const data = dataOf(block);
  const visit: ReferenceVisitor = (reference) => visitOwn({ ...reference, holder: idOf(block) });
  const rules = rulesOf(type);
  // A later release may bring a type that we do not know.
  if (!rules)
    return withData(
      block,
      mapAllStrings(data, (text) => mapField('unknown', text, visit) as string),
    );
  const changes: Fields = {};
  for (const [key, { role }] of Object.entries(rules)) {
    if (!role || !data[key]) continue;
    const isIdle =
      (type === 'buttons' && !data[key.replace('Link', 'Text')]) ||
      (role === 'context' && data['type'] !== 'children');
    const alt = type === 'image' && role === 'image' ? textOf(data['alt']) : undefined;
    changes[key] = mapKey(data[key], role, { optional: isIdle, alt }, visit);
  }
  return withData(block, changes);
}

function mapBlocks(blocks: unknown[], visit: ReferenceVisitor): unknown[] {
  return blocks.map((block) => {
    const own = mapBlockReferences(block, visit);
    const children = childrenOf(block);
    return children?.length ? withChildren(own, mapBlocks(children, visit)) : own;
  });
}

function mapField(name: string, value: unknown, visit: ReferenceVisitor): unknown {
  const kind = kindOfField(name);
  if (kind === 'blocks') return withBlocks(value, mapBlocks(blocksOf(value), visit));
  if (kind === 'components' && Array.isArray(value)) {
    const mapped = value.map((component) => mapField('+', component, visit));
    return mapped.every((component, at) => component === value[at]) ? value : mapped;
  }
  if (typeof value !== 'string') return value;
  if (kind === 'link') return visited(value, 'link', {}, visit);
  if (holdsAddresses(name, value)) {
    if (kind === 'image') return mapList(value, 'image', visit);
    return mapSpans(value, spansInList(value, 'link'), { optional: true }, visit);
  }
  return mapSpans(value, MARKUP[kind]?.(value) ?? [], {}, visit);
}

/** Fields with their references changed. Where `visit` changes none, it is the same object. */
export function mapReferences(fields: Fields, visit: ReferenceVisitor): Fields {
  const changes = Object.entries(fields).flatMap(([name, value]) => {
    const mapped = mapField(name, value, (reference) =>
      visit({ ...reference, holder: reference.holder ?? name }),
    );
    return mapped === value ? [] : [[name, mapped]];
  });
  return changes.length > 0 ? { ...fields, ...Object.fromEntries(changes) } : fields;
}

function collected(walk: (visit: ReferenceVisitor) => unknown): Reference[] {
  const references: Reference[] = [];
  walk((reference) => void references.push(reference));
  return references;
}

/** A back end hands out the same `fields` for as long as it knows a document to be unchanged. */
const index = new WeakMap<Fields, Reference[]>();

/** Everything that a page, the shared data or the components point at, in reading order. */
export function referencesIn(fields: Fields): Reference[] {
  const references = index.get(fields) ?? collected((visit) => mapReferences(fields, visit));
  index.set(fields, references);
  return references;
}

/** The references of one field, each with what `block_id` takes. A component counts as a block field. */
export function referencesInField(name: string, value: unknown): (Reference & { blockId?: string })[] {
  if (kindOfField(name) !== 'blocks') return collected((visit) => mapField(name, value, visit));
  return walkBlocks(value).flatMap(({ block, handle }) =>
    collected((visit) => mapBlockReferences(block, visit)).map((reference) => ({
      ...reference,
      blockId: handle,
    })),
  );
}

export function targetsIn(fields: Fields, wanted: Reference['kind']): string[] {
  return referencesIn(fields).flatMap(({ kind, target }) => (kind === wanted ? target : []));
}
