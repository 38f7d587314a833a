import { escapeRegExp } from '../../../common/find-replace.js';
import { type Fields, mapAllStrings } from '../../model/document.js';
import type { Relocation } from '../../model/moves.js';

// When a page moves, Automad replaces its address wherever that stands between delimiters, in any letter case: in
// links, but also in prose and in code. These functions assume a little more than any release does.

/** Invisible, and no delimiter. */
const MASK = '\u2063';

/** The source of a pattern, for JavaScript and PHP alike, that finds these paths as Automad does. */
export function mentionPattern(paths: string[]): string {
  return `(?<=^|["'(\\s])(?:${paths.map(escapeRegExp).join('|')})(?=["'/,?#)<\\s]|$)`;
}

function replacing(fields: Fields, paths: string[], replace: (found: string) => string): Fields {
  const pattern = new RegExp(mentionPattern(paths), 'gi');
  return mapAllStrings(fields, (text) => text.replace(pattern, replace));
}

/** Fields in which Automad finds none of these paths. Where it would find none anyway, it is the same object. */
export function masked(fields: Fields, paths: string[]): Fields {
  return replacing(fields, paths, (found) => MASK + found);
}

export function unmasked(fields: Fields): Fields {
  return mapAllStrings(fields, (text) => text.replaceAll(`${MASK}/`, '/'));
}

export function mentions(fields: Fields, paths: string[]): boolean {
  return masked(fields, paths) !== fields;
}

/** Fields with every mention replaced that is spelt exactly as the old path. */
export function rewritten(fields: Fields, relocation: Relocation): Fields {
  const paths = new Map(relocation);
  return replacing(fields, [...paths.keys()], (found) => paths.get(found) ?? found);
}

/** Equal for two versions that differ only in how far a relocation has been carried out. */
export function withoutMentions(fields: Fields, relocation: Relocation): Fields {
  return replacing(
    fields,
    relocation.flat().sort((a, b) => b.length - a.length),
    () => MASK,
  );
}
