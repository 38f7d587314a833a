import { rulesOf, stringsOf } from '../content/block-types.js';
import { blocksOf, childrenOf, dataOf, typeOf } from '../content/blocks.js';
import { atomsOf } from '../content/inline-html.js';
import { targetsIn } from '../content/references/references.js';
import { componentsIn, type Fields, textOf } from '../model/document.js';
import { lastSegment } from '../model/page-urls.js';

/** Less than this is an edit, however little of the field is left. */
const FEWEST_BLOCKS = 4;
const FEWEST_WORDS = 60;
/** These scripts put no spaces between words. */
const WORD =
  /[\p{sc=Han}\p{sc=Hira}\p{sc=Kana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]|[\p{L}\p{M}\p{N}]{1,20}/gu;

export interface Loss {
  field: string;
  /** Such as "19 of its 20 blocks". */
  amount: string;
}

function wordsIn(text: string): string[] {
  return text.toLowerCase().match(WORD) ?? [];
}

function wordsOf(text: string, isHtml: boolean): string[] {
  if (!isHtml) return wordsIn(text);
  // A script or a style is content too, but what is put into a comment is gone.
  return atomsOf(text, 'once').flatMap(({ kind, source, key }) =>
    wordsIn(kind !== 'tag' ? key : /^<(script|style)/i.test(source) ? source : ''),
  );
}

/** Each block's words. One without any, such as a page list, counts as its type, and each further image as a block. */
function wordsByBlock(blocks: unknown[]): string[][] {
  return blocks.flatMap((block) => {
    const type = typeOf(block);
    const rules = rulesOf(type);
    const words = Object.entries(dataOf(block)).flatMap(([key, value]) => {
      const { role, shown } = rules?.[key] ?? {};
      const isContent = !rules || role || (shown && key === 'code');
      return isContent
        ? stringsOf(value).flatMap((text) => wordsOf(text, role === 'html' || role === 'markup'))
        : [];
    });
    const children = childrenOf(block);
    const images = children ? [] : targetsIn({ '+': { blocks: [block] } }, 'image').slice(1);
    return [
      words.length > 0 ? words : [type],
      ...images.map((image) => [lastSegment(image)]),
      ...wordsByBlock(children ?? []),
    ];
  });
}

function partsOf(value: unknown): string[][] {
  return typeof value === 'string' ? [wordsOf(value, true)] : wordsByBlock(blocksOf(value));
}

/** A translation shares no words with what it replaces, and their number depends on the language. */
function blockTypesOf(value: unknown): string[][] {
  const typesIn = (blocks: unknown[]): string[][] =>
    blocks.flatMap((block) => [[typeOf(block)], ...typesIn(childrenOf(block) ?? [])]);
  return typesIn(blocksOf(value));
}

/** Words are counted wherever they end up, so joining, splitting and reordering lose nothing. */
function lossOf(old: string[][], next: string[][]): string | undefined {
  const left = new Map<string, number>();
  for (const word of next.flat()) left.set(word, (left.get(word) ?? 0) + 1);
  const isKept = (word: string): boolean => left.set(word, (left.get(word) ?? 0) - 1).get(word)! >= 0;
  const parts = old.map((words) => ({
    words: words.length,
    lost: words.filter((word) => !isKept(word)).length,
  }));
  const sum = (key: 'words' | 'lost'): number => parts.reduce((total, part) => total + part[key], 0);
  const blocks = parts.filter(({ words, lost }) => lost * 2 > words).length;
  if (blocks >= FEWEST_BLOCKS && blocks * 2 > parts.length) return `${blocks} of its ${parts.length} blocks`;
  return sum('lost') >= FEWEST_WORDS && sum('lost') * 2 > sum('words')
    ? `${sum('lost')} of its ${sum('words')} words`
    : undefined;
}

/** Each component counts as a field. */
function valuesOf(fields: Fields): Map<string, { field: string; value: unknown }> {
  const components = componentsIn(fields);
  return new Map([
    ...Object.entries(fields).map(([field, value]) => [field, { field, value }] as const),
    ...components.map(
      (value) => [`:${textOf(value['id'])}`, { field: `"${textOf(value['name'])}"`, value }] as const,
    ),
  ]);
}

/** The fields of which most goes. In a translation, only blocks that go count. */
export function lossesBetween(before: Fields, after: Fields, isTranslation: boolean): Loss[] {
  const parts = isTranslation ? blockTypesOf : partsOf;
  const next = valuesOf(after);
  return [...valuesOf(before)].flatMap(([key, { field, value }]) => {
    const other = next.get(key)?.value;
    const amount = other === value ? undefined : lossOf(parts(value), parts(other));
    return amount ? { field, amount } : [];
  });
}
