import { rulesOf, stringsOf } from '../content/block-types.js';
import { blocksOf, childrenOf, dataOf, idOf, typeOf } from '../content/blocks.js';
import { atomsOf } from '../content/inline-html.js';
import { targetsIn } from '../content/references/references.js';
import { componentsIn, type Fields, sameValue, textOf } from '../model/document.js';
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

/** Two versions of a field without the blocks that they share, which are most of them in an ordinary edit. */
function differing(value: unknown, other: unknown): [unknown, unknown] {
  if (typeof value === 'string' || typeof other === 'string') return [value, other];
  const next = [...blocksOf(other)];
  const places = new Map<unknown, number>(next.map((block, at) => [idOf(block) ?? at, at]));
  const gone = blocksOf(value).filter((block, index) => {
    const at = places.get(idOf(block) ?? index) ?? index;
    const isShared = sameValue(block, next[at]);
    if (isShared) next[at] = undefined;
    return !isShared;
  });
  return [{ blocks: gone }, { blocks: next.filter((block) => block !== undefined) }];
}

/** Words are counted wherever they end up, so joining, splitting and reordering lose nothing. */
function lossOf(value: unknown, other: unknown, partsIn: typeof partsOf): string | undefined {
  const [old, next] = differing(value, other);
  const left = new Map<string, number>();
  for (const word of partsIn(next).flat()) left.set(word, (left.get(word) ?? 0) + 1);
  const isKept = (word: string): boolean => left.set(word, (left.get(word) ?? 0) - 1).get(word)! >= 0;
  const parts = partsIn(old).map((words) => ({
    words: words.length,
    lost: words.filter((word) => !isKept(word)).length,
  }));
  const blocks = parts.filter(({ words, lost }) => lost * 2 > words).length;
  const words = parts.reduce((total, { lost }) => total + lost, 0);
  if (blocks < FEWEST_BLOCKS && words < FEWEST_WORDS) return undefined;
  const all = partsIn(value);
  if (blocks >= FEWEST_BLOCKS && blocks * 2 > all.length) return `${blocks} of its ${all.length} blocks`;
  const allWords = all.flat().length;
  return words >= FEWEST_WORDS && words * 2 > allWords ? `${words} of its ${allWords} words` : undefined;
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
    const amount = other === value ? undefined : lossOf(value, other, parts);
    return amount ? { field, amount } : [];
  });
}
