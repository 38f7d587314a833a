import { createHash } from 'node:crypto';

const SPELLINGS: Record<string, string> = {
  ä: 'ae',
  ö: 'oe',
  ü: 'ue',
  ß: 'ss',
  å: 'aa',
  æ: 'ae',
  ø: 'oe',
  '&': '-and-',
  '+': '-plus-',
  '@': '-at-',
  '*': '-x-',
};

/** Knows Latin letters only, where Automad also spells out other scripts. */
function slug(text: string, separators: RegExp, longest: number) {
  if (text === '') return '';
  const result = text
    .toLowerCase()
    .replace(/<[a-z/][^>]*>/g, '')
    .replace(/./gu, (character) => SPELLINGS[character] ?? character)
    .normalize('NFD')
    .replace(/\p{M}/gu, '')
    .replace(separators, '-')
    .replace(/^-/, '')
    .slice(0, longest)
    .replace(/-$/, '');
  const isTooShort = result.length < (Buffer.byteLength(text) > 12 ? 6 : 1);
  return isTooShort ? createHash('md5').update(text).digest('hex').slice(0, 16) : result;
}

/** A URL segment, and a page's `slug` field, keep their dots. */
export const urlSlug = (text: string) => slug(text, /[^a-z0-9.]+/g, 100);
export const folderSlug = (text: string) => slug(text, /[^a-z0-9]+/g, 60);

/** A slug follows the title until someone sets another. */
export const nextSlug = (oldTitle: string, title: string, current = '') =>
  urlSlug(current === '' || current === folderSlug(oldTitle) ? title : current);

/** The first of "", "-1", "-2" and so on that makes a name free. */
export function freeSuffix(isTaken: (suffix: string) => boolean) {
  let suffix = '';
  for (let number = 1; isTaken(suffix); number++) suffix = `-${number}`;
  return suffix;
}
