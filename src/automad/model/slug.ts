import { createHash } from 'node:crypto';
import transliterate from '@sindresorhus/transliterate';

export const LONGEST_NAME = 60;
const NORDIC = Object.entries({ å: 'aa', Å: 'aa', ø: 'oe', Ø: 'oe' });
const WORDS: Record<string, string> = { '&': '-and-', '+': '-plus-', '@': '-at-', '*': '-x-' };

export function isPlainName(name: string): boolean {
  return /^[a-z0-9]+(?:-[a-z0-9]+)*$/.test(name);
}

/** Automad's rule for turning text into a URL segment. A folder's name loses its dots; a URL keeps them. */
export function slugOf(text: string, { keepDots = false, longest = LONGEST_NAME } = {}): string {
  const spelled = text
    .normalize()
    .replace(/<[a-z/][^<>]*>/gi, '')
    .replace(/[&+@*]/g, (sign) => WORDS[sign] ?? sign);
  const slug = transliterate(spelled, { customReplacements: NORDIC })
    .toLowerCase()
    .replace(keepDots ? /[^a-z0-9.]+/g : /[^a-z0-9]+/g, '-')
    .replace(/^-/, '')
    .slice(0, longest)
    .replace(/-$/, '');
  const lostMostOfIt = slug === '' || (slug.length < 6 && Buffer.byteLength(text) > 12);
  return lostMostOfIt ? createHash('md5').update(text).digest('hex').slice(0, 16) : slug;
}

/** `name`, or the first of name-1, name-2 and so on that is free. */
export function freeName(name: string, taken: Iterable<string>): string {
  const names = new Set(taken);
  let candidate = name;
  for (let number = 1; names.has(candidate); number++) {
    const suffix = `-${number}`;
    candidate = name.slice(0, LONGEST_NAME - suffix.length).replace(/-$/, '') + suffix;
  }
  return candidate;
}

/** A title from which Automad makes exactly this folder name, for a page whose real title would give another. */
export function titleForName(name: string): string {
  return `${name}-`.slice(0, LONGEST_NAME);
}
