import { createHash } from 'node:crypto';
import { escapeRegExp } from '../../common/find-replace.js';
import lettersBySpelling from './spellings.json' with { type: 'json' };

export const LONGEST_NAME = 60;
const WORDS = { '&': '-and-', '+': '-plus-', '@': '-at-', '*': '-x-', '&mdash;': '-', '&ndash;': '-' };
/** The table is that of cocur/slugify, which Automad uses; scripts/slug-spellings.ts writes it. */
const SPELLINGS = new Map([
  ...Object.entries(lettersBySpelling).flatMap(([spelling, all]) =>
    all.split('|').map((letters) => [letters, spelling] as const),
  ),
  ...Object.entries(WORDS),
]);
/** The longest match wins. */
const SPELLED = new RegExp(
  [...SPELLINGS.keys()]
    .sort((a, b) => b.length - a.length)
    .map(escapeRegExp)
    .join('|'),
  'g',
);

export function isPlainName(name: string): boolean {
  return /^[a-z0-9]+(?:-[a-z0-9]+)*$/.test(name);
}

interface SlugOptions {
  keepDots?: boolean;
  longest?: number;
}

/**
 * Exactly what Automad makes of a name that it finds on disk. A folder's name loses its dots; a URL keeps them.
 * To Automad a decomposed accent, as macOS stores it, is a separator.
 */
export function automadSlugOf(
  name: string,
  { keepDots = false, longest = LONGEST_NAME }: SlugOptions = {},
): string {
  const slug = name
    .replace(/<(?!\s)[^>]*>?/g, '')
    .replace(SPELLED, (letters) => SPELLINGS.get(letters) ?? letters)
    .toLowerCase()
    .replace(keepDots ? /[^a-z0-9.]+/g : /[^a-z0-9]+/g, '-')
    .replace(/^-/, '')
    .slice(0, longest)
    .replace(/-$/, '');
  const lostMostOfIt = slug === '' || (slug.length < 6 && Buffer.byteLength(name) > 12);
  return lostMostOfIt ? createHash('md5').update(name).digest('hex').slice(0, 16) : slug;
}

/** The name that we give to something with this title. Decomposed accents and a lone "<" lose nothing here. */
export function slugOf(text: string, options?: SlugOptions): string {
  return automadSlugOf(text.normalize().replace(/<(?![a-z/][^<>]*>)/gi, ' '), options);
}

/** `name`, or the first of name-1, name-2 and so on that is free. */
export function freeName(
  name: string,
  taken: Iterable<string> | Map<string, unknown>,
  longest: number = LONGEST_NAME,
): string {
  const names = taken instanceof Set || taken instanceof Map ? taken : new Set(taken);
  let candidate = name;
  for (let number = 1; names.has(candidate); number++) {
    const suffix = `-${number}`;
    candidate = name.slice(0, longest - suffix.length).replace(/-$/, '') + suffix;
  }
  return candidate;
}

/** A title from which Automad makes exactly this folder name, for a page whose real title would give another. */
export function titleForName(name: string): string {
  return `${name}-`.slice(0, LONGEST_NAME);
}
