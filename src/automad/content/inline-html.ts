import { align } from './align.js';
import { type Escaping, unescapeText } from './escaping.js';

/** A piece of inline HTML. Pieces with one key read the same, however they are spelt. */
export interface Atom {
  kind: 'tag' | 'space' | 'word';
  source: string;
  key: string;
}

const OPAQUE = String.raw`<!--[^]*?(?:-->|$)|<(?<opaque>script|style)\b[^]*?(?:</\k<opaque>>|$)`;
export const TAG = String.raw`</?[a-z][^\s<>"']*(?:\s(?:"[^"]*"|'[^']*'|[^<>"'])*)?>`;
const MARKUP = `${OPAQUE}|${TAG}`;
const SEPARATOR = new RegExp(String.raw`(?<tag>${MARKUP})|(?:\s|&nbsp;)+`, 'gi');
const VOID_TAGS = new Set('area base br col embed hr img input link meta source track wbr'.split(' '));

export function atomsOf(html: string, escaping: Escaping): Atom[] {
  const atoms: Atom[] = [];
  let at = 0;
  const addWord = (end: number): void => {
    const source = html.slice(at, end);
    if (source) atoms.push({ kind: 'word', source, key: unescapeText(source, escaping) });
  };
  for (const { 0: source, index, groups } of html.matchAll(SEPARATOR)) {
    addWord(index);
    atoms.push(
      groups!['tag'] ? { kind: 'tag', source, key: `\0${source}` } : { kind: 'space', source, key: ' ' },
    );
    at = index + source.length;
  }
  addWord(html.length);
  return atoms;
}

export function tagName(tag: string): string {
  return /^<\/?([a-z][^\s/>]*)/i.exec(tag)?.[1]?.toLowerCase() ?? '';
}

/** A comment, a whole script or style, or an element that has no end tag. */
export function standsAlone(tag: string): boolean {
  return /^<!--|\/>$|.<\/(script|style)>$/is.test(tag) || VOID_TAGS.has(tagName(tag));
}

/** For each start or end tag that has one, the position of its partner. Other items are undefined. */
export function pairTags(tags: (string | undefined)[]): Map<number, number> {
  const partners = new Map<number, number>();
  const open = new Map<string, number[]>();
  tags.forEach((tag, at) => {
    if (tag === undefined || standsAlone(tag)) return;
    const name = tagName(tag);
    if (!open.has(name)) open.set(name, []);
    if (!tag.startsWith('</')) return void open.get(name)!.push(at);
    const start = open.get(name)!.pop();
    if (start !== undefined) partners.set(start, at).set(at, start);
  });
  return partners;
}

export function isBalanced(html: string): boolean {
  const tags = atomsOf(html, 'once').flatMap(({ kind, source }) =>
    kind === 'tag' && !standsAlone(source) ? source : [],
  );
  return pairTags(tags).size === tags.length;
}

export function trimmed(atoms: Atom[]): Atom[] {
  return atoms.slice(atoms[0]?.kind === 'space' ? 1 : 0, atoms.at(-1)?.kind === 'space' ? -1 : undefined);
}

/** Equal for two pieces of HTML that differ only in entities and white space. */
export function readingOf(html: string, escaping: Escaping): string {
  return trimmed(atomsOf(html, escaping))
    .map((atom) => atom.key)
    .join('');
}

/** `wanted`, in the stored spelling wherever the two read the same. */
export function mergeHtml(stored: string, wanted: string, escaping: Escaping): string {
  const atoms = atomsOf(stored, escaping);
  const inner = trimmed(atoms);
  const wantedAtoms = trimmed(atomsOf(wanted, escaping));
  if (inner.length === 0) return wantedAtoms.length === 0 ? stored : wanted;
  const merged = align(inner, wantedAtoms).flatMap(({ same, before, after }) =>
    // Markdown shows a no-break space as a plain one, so one that is spelt out is a change.
    after.map((atom, at) => (same && !atom.source.includes('&nbsp;') ? before[at]! : atom).source),
  );
  const edge = (atom: Atom): string => (atom.kind === 'space' && merged.length > 0 ? atom.source : '');
  return edge(atoms[0]!) + merged.join('') + edge(atoms.at(-1)!);
}
