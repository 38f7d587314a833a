import { isDeepStrictEqual } from 'node:util';
import { hashOf } from '../../../common/hash.js';
import { isRecord } from '../../../common/records.js';
import { rulesOf } from '../../content/block-types.js';
import {
  type Block,
  blocksOf,
  childrenOf,
  dataOf,
  flatten,
  idOf,
  typeOf,
  withBlocks,
  withChildren,
} from '../../content/blocks.js';
import { type ContentContext, escapingOf } from '../../content/escaping.js';
import { asStored, contentOf, type Fields, mapAllStrings } from '../../model/document.js';
import { holdsBlocks, holdsProse, kindOfField } from '../../model/field-kinds.js';
import { withoutBlanks } from '../stages/three-way.js';
import { digest, type Ledger } from './ledger.js';
import { type Passage, TextMerge, type TextRules } from './merge-texts.js';
import type { TextKind } from './passages.js';

export interface Merged {
  fields: Fields;
  ledger: Ledger;
  passages: Passage[];
  /** True when the source has changed in a list or table whose translation a person has given other items. */
  needsHand: boolean;
}

interface Node {
  id: string;
  block: unknown;
  children?: Node[];
}

/** Blocks are paired by id. One that has none gets one from its position, which its translation keeps. */
function nodesOf(value: unknown): Node[] {
  const taken = new Set<string>();
  const enter = (block: unknown): Node => {
    const own = idOf(block);
    const id = own && !taken.has(own) ? own : `block-${taken.size}`;
    taken.add(id);
    return { id, block, children: childrenOf(block)?.map(enter) };
  };
  return blocksOf(value).filter(isRecord).map(enter);
}

function outlineOf(nodes: Node[]): string {
  return nodes.map(({ id, children }) => `${id}(${outlineOf(children ?? [])})`).join('');
}

function textKeys(block: unknown, context: ContentContext): [key: string, kind: TextKind][] {
  const type = typeOf(block);
  return Object.entries(rulesOf(type) ?? {}).flatMap(([key, { role }]): [string, TextKind][] =>
    role === 'html' || role === 'attribute' || role === 'markup'
      ? [[key, { role, escaping: escapingOf(type, context) }]]
      : [],
  );
}

/** A block without its texts and children. The dashboard spells out every default when it saves. */
function settingsOf(block: unknown, context: ContentContext): unknown {
  const rules = rulesOf(typeOf(block)) ?? {};
  const left = new Set([
    ...textKeys(block, context).map(([key]) => key),
    ...(childrenOf(block) ? ['content'] : []),
  ]);
  const data = Object.entries(dataOf(block)).flatMap(([key, value]) => {
    const spelling = (one: unknown): string =>
      isRecord(one) || Array.isArray(one) ? hashOf(withoutBlanks(one) ?? '') : String(one);
    const { fallback = '' } = rules[key] ?? {};
    const isUsual =
      left.has(key) || spelling(value) === spelling(fallback) || (!fallback && !withoutBlanks(value));
    return isUsual ? [] : [[key, typeof value === 'object' ? value : spelling(value)]];
  });
  return { type: typeOf(block), data: Object.fromEntries(data), tunes: (block as Block).tunes };
}

function kindOfPlain(name: string, value: unknown): TextKind | undefined {
  if (typeof value !== 'string' || !holdsProse(name, value) || name === 'sitename') return undefined;
  return { role: kindOfField(name) === 'markdown' ? 'markup' : 'plain', escaping: 'once' };
}

const keyOf = (...names: string[]): string => digest(names.join('\n'));

/** A three-way merge whose base is known only by the hashes in a ledger. What a person has done always stays. */
class DocumentMerge {
  readonly next: Ledger = new Map();
  readonly texts: TextMerge;
  private readonly hashes = new Map<string, string>();

  constructor(
    private readonly old: Ledger,
    private readonly rules: TextRules,
    private readonly context: ContentContext,
  ) {
    this.texts = new TextMerge(old, this.next, rules);
  }

  fields(source: Fields, target: Fields): Fields {
    for (const [name, value] of Object.entries(target)) {
      const kind = kindOfPlain(name, source[name] ?? value);
      if (kind) this.texts.hold(keyOf(name, ''), value, kind);
      for (const { id, block } of holdsBlocks(name) ? flatten(nodesOf(value)) : [])
        for (const [key, text] of textKeys(block, this.context))
          this.texts.hold(keyOf(name, id, key), dataOf(block)[key], text);
    }
    // A translator gets the title first.
    const merged = Object.keys({ title: '', ...source, ...target }).map((name) => {
      const [wanted, has] = [source[name], target[name]];
      if (holdsBlocks(name)) return [name, this.blockField(name, wanted, has)];
      const kind = kindOfPlain(name, wanted ?? has);
      if (kind) return [name, this.texts.merge(keyOf(name, ''), wanted, has, kind)];
      return [name, this.follows(keyOf(name), wanted, has) ? wanted : has];
    });
    return asStored(Object.fromEntries(merged));
  }

  private hash(value: unknown): string {
    // Most blocks of a page have the same settings.
    const key = value === undefined ? '' : JSON.stringify(value);
    if (!this.hashes.has(key))
      this.hashes.set(
        key,
        digest(hashOf(mapAllStrings(withoutBlanks(value) ?? '', (text) => this.rules.neutral(text)))),
      );
    return this.hashes.get(key)!;
  }

  /** Whether the translated page is to take a value of the source, which it does unless a person has changed its own. */
  private follows(key: string, source: unknown, target: unknown): boolean {
    const [wanted, has] = [this.hash(source), this.hash(target)];
    const [base = this.hash(undefined)] = this.old.get(key) ?? [];
    const isUntouched = has === base || has === wanted;
    if (source !== undefined) this.next.set(key, [isUntouched || !this.old.has(key) ? wanted : base]);
    if (!isUntouched || isDeepStrictEqual(source, target)) return false;
    // Equal hashes can hide a link that has gained a translated target.
    return hashOf(withoutBlanks(source) ?? '') !== hashOf(withoutBlanks(target) ?? '');
  }

  private block(field: string, id: string, source: unknown, target: unknown): unknown {
    const settings = (block: unknown): unknown => (block ? settingsOf(block, this.context) : undefined);
    const base = (
      this.follows(keyOf(field, id), settings(source), settings(target)) ? source : target
    ) as Block;
    const data = { ...dataOf(base) };
    for (const [key, kind] of textKeys(base, this.context)) {
      const text = this.texts.merge(keyOf(field, id, key), dataOf(source)[key], dataOf(target)[key], kind);
      if (text === undefined) delete data[key];
      else data[key] = text;
    }
    return { ...base, id, data };
  }

  private blockField(field: string, sourceValue: unknown, targetValue: unknown): unknown {
    const [source, target] = [nodesOf(sourceValue), nodesOf(targetValue)];
    const [sources, targets] = [source, target].map(
      (tree) => new Map(flatten(tree).map((node) => [node.id, node])),
    ) as [Map<string, Node>, Map<string, Node>];
    const wasTaken = ({ id }: Node): boolean => this.old.has(keyOf(field, id));
    const isOwn = (node: Node): boolean =>
      !wasTaken(node) ||
      textKeys(node.block, this.context).some(
        ([key]) =>
          this.old.has(keyOf(field, node.id, key)) && this.texts.isEdited(keyOf(field, node.id, key)),
      );
    const stays = (node: Node): boolean =>
      sources.has(node.id) || isOwn(node) || (node.children ?? []).some(stays);
    const outlineKey = keyOf(field);
    const isAsTaken =
      this.old.get(outlineKey)?.[0] === digest(outlineOf(target)) &&
      ![...targets.values()].some((node) => !sources.has(node.id) && isOwn(node));
    if (source.length > 0) this.next.set(outlineKey, [digest(outlineOf(source))]);
    // A block that a person has deleted is not brought back.
    for (const node of sources.values())
      if (wasTaken(node) && !targets.has(node.id)) this.next.set(keyOf(field, node.id), []);

    /** The translated page's own order, with each new block behind the one that it follows in the source. */
    const interleaved = (wanted: Node[], has: Node[]): Node[] => {
      const kept = has.filter(stays);
      const behind = new Map<string, Node[]>([['', []], ...kept.map(({ id }): [string, Node[]] => [id, []])]);
      let last = '';
      for (const node of wanted) {
        if (behind.has(node.id)) last = node.id;
        else if (!targets.has(node.id) && !wasTaken(node)) behind.get(last)!.push(node);
      }
      return [...behind.get('')!, ...kept.flatMap((node) => [node, ...behind.get(node.id)!])];
    };
    const build = (wanted: Node[], has: Node[]): unknown[] =>
      (isAsTaken ? wanted : interleaved(wanted, has)).map(({ id }) => {
        const [from, own] = [sources.get(id), targets.get(id)];
        const block = from ? this.block(field, id, from.block, own?.block) : own!.block;
        return childrenOf(block)
          ? withChildren(block, build(from?.children ?? [], own?.children ?? []))
          : block;
      });
    return withBlocks(targetValue ?? sourceValue, build(source, target));
  }
}

/** The ledger for a translation that has none: all of the source counts as seen, so nothing is added or replaced. */
function assumedLedger(source: Fields, rules: TextRules, context: ContentContext): Ledger {
  const merge = new DocumentMerge(new Map(), { ...rules, translationOf: () => undefined }, context);
  merge.fields(source, {});
  return merge.next;
}

/** A translated document, brought up to date with its source. Both come without the fields that are each page's own. */
export function mergeDocument(
  { source, target, ledger }: { source: Fields; target: Fields; ledger: Ledger | undefined },
  rules: TextRules,
  context: ContentContext,
): Merged {
  const wanted = contentOf(source);
  const merge = new DocumentMerge(ledger ?? assumedLedger(wanted, rules, context), rules, context);
  const fields = merge.fields(wanted, contentOf(target));
  return { fields, ledger: merge.next, passages: merge.texts.passages, needsHand: merge.texts.reshaped > 0 };
}
