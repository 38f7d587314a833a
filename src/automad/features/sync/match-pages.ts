import { blocksOf, dataOf, idOf, walkBlocks } from '../../content/blocks.js';
import { currentFields, type PageUrl, type Versions } from '../../model/document.js';
import { kindOfField } from '../../model/field-kinds.js';
import { childUrl, lastSegment, parentUrl } from '../../model/page-urls.js';
import { automadSlugOf } from '../../model/slug.js';
import type { Mark } from './site-copy.js';

// Automad gives a page no id, so it is known again by what it has in common with no other.

export interface Candidate extends Mark {
  versions: Versions;
}

const WEIGHTS = { created: 3, place: 2, title: 2, text: 2, block: 1, name: 1, child: 1 };
const ENOUGH = 2;
/** These say what kind of page it is, and not which. */
const COMMON_FIELDS = ['title', 'slug', 'template', 'theme', 'tags', 'date', 'private', 'hidden'];

type Trait = `${keyof typeof WEIGHTS} ${string}`;

function contentTraits({ title, created, url, versions }: Candidate): Trait[] {
  const traits: Trait[] = [`title ${title}`, `name ${lastSegment(url)}`];
  if (created) traits.push(`created ${created}`);
  for (const [name, value] of Object.entries(currentFields(versions))) {
    if (name.startsWith(':') || COMMON_FIELDS.includes(name)) continue;
    if (typeof value === 'string') traits.push(`text ${name} ${value}`);
    else if (kindOfField(name) === 'blocks')
      for (const { block } of walkBlocks(value))
        traits.push(`block ${idOf(block)}`, `text ${JSON.stringify(dataOf(block))}`);
  }
  return traits;
}

function traitsOf<Page extends Candidate>(pages: Page[]): Map<Page, Set<Trait>> {
  const traits = new Map(pages.map((page) => [page, new Set(contentTraits(page))]));
  const byUrl = new Map(pages.map((page) => [page.url, page]));
  for (const { url, title } of pages) traits.get(byUrl.get(parentUrl(url))!)?.add(`child ${title}`);
  return traits;
}

/** Each trait with the page that has it, or null where several do. */
function owners<Page>(pages: Iterable<Page>, traits: Map<Page, Set<Trait>>): Map<Trait, Page | null> {
  const found = new Map<Trait, Page | null>();
  for (const page of pages)
    for (const trait of traits.get(page)!) found.set(trait, found.has(trait) ? null : page);
  return found;
}

function mayBeOne(a: Candidate, b: Candidate): boolean {
  return !a.created || !b.created || a.created === b.created;
}

/** A live site gives a folder such as "v1.2" a plain name, which is no rename. */
export function plainName(url: string): string {
  return automadSlugOf(lastSegment(url));
}

/** What changes when a page makes way for another of its title, such as a redirect. */
function leadOf({ versions }: Candidate): string {
  const fields = currentFields(versions);
  const firsts = Object.keys(fields).flatMap(
    (name) => (name[0] === '+' && idOf(blocksOf(fields[name])[0])) || [],
  );
  return [fields['url'], ...firsts.sort()].join();
}

export interface Matching<A, B> {
  /** A time stamp from this time on may be shared by a page that is new since. */
  recentFrom: number;
  /** True when pages are one only if they are in one place. */
  byPlaceOnly?: boolean;
  /** Those that are known already. */
  pairs?: Map<A, B | undefined>;
  taken?: Set<B | undefined>;
}

/** Finds each of `earlier` among `later`, where it is there. Both are in tree order. */
export function matchPages<A extends Candidate, B extends Candidate>(
  earlier: A[],
  later: B[],
  { recentFrom, byPlaceOnly, pairs = new Map(), taken = new Set() }: Matching<A, B>,
): Map<A, B | undefined> {
  const left = new Set(earlier.filter((page) => !pairs.has(page)));
  const free = new Set(later.filter((page) => !taken.has(page)));
  const earlierAt = new Map(earlier.map((page) => [page.url, page]));
  const laterAt = new Map<string, B>(later.map((page) => [page.url, page]));
  for (const page of free) {
    const plain = /^[a-z\d/-]*$/.test(page.url)
      ? page.url
      : childUrl(parentUrl(page.url), plainName(page.url));
    if (!laterAt.has(plain)) laterAt.set(plain, page);
  }
  const pair = (a: A, b: B): void => void (pairs.set(a, b), left.delete(a), free.delete(b));

  /** The free page where this one would be if only its parent had moved. It waits for that parent to be found. */
  const inPlaceOf = ({ url }: A, isLastResort: boolean): B | undefined => {
    const parent = url === '/' ? undefined : earlierAt.get(parentUrl(url));
    if (parent && left.has(parent) && !isLastResort) return undefined;
    const above: PageUrl = (parent && pairs.get(parent)?.url) ?? parentUrl(url);
    const found =
      laterAt.get(childUrl(above, lastSegment(url))) ?? laterAt.get(childUrl(above, plainName(url)));
    return found && free.has(found) ? found : undefined;
  };

  let traits:
    | { earlier: Map<A, Set<Trait>>; later: Map<B, Set<Trait>>; ever: Map<Trait, A | null> }
    | undefined;
  const pairByTraits = (isLastResort: boolean): void => {
    const own = traits?.earlier ?? traitsOf(earlier);
    traits ??= { earlier: own, later: traitsOf(later), ever: owners(earlier, own) };
    const [amongLeft, amongFree] = [owners(left, own), owners(free, traits.later)];
    const scored: { a: A; b: B; score: number }[] = [];
    for (const a of left) {
      const inPlace = inPlaceOf(a, isLastResort);
      const scores = new Map<B, number>(inPlace && [[inPlace, WEIGHTS.place]]);
      for (const trait of own.get(a)!) {
        const b = amongLeft.get(trait) && amongFree.get(trait);
        if (!b || (b !== inPlace && !mayBeOne(a, b))) continue;
        const kind = trait.slice(0, trait.indexOf(' ')) as keyof typeof WEIGHTS;
        // What other pages have too, such as the second of an import, is weak evidence or none.
        const isShared =
          !traits.ever.get(trait) || (kind === 'created' && Date.parse(a.created!) >= recentFrom);
        const weight = isShared ? Number(kind !== 'block' && kind !== 'text') : WEIGHTS[kind];
        scores.set(b, (scores.get(b) ?? 0) + weight);
      }
      for (const [b, score] of scores) if (score >= ENOUGH) scored.push({ a, b, score });
    }
    for (const { a, b } of scored.sort((x, y) => y.score - x.score))
      if (left.has(a) && free.has(b)) pair(a, b);
  };

  for (const isLastResort of [false, true]) {
    for (let count = Infinity; left.size < count && left.size > 0 && free.size > 0;) {
      count = left.size;
      for (const a of left) {
        const b = inPlaceOf(a, false);
        if (
          b &&
          (a.url === '/' || byPlaceOnly || (a.title === b.title && mayBeOne(a, b) && leadOf(a) === leadOf(b)))
        )
          pair(a, b);
      }
      if (left.size > 0 && free.size > 0 && !byPlaceOnly) pairByTraits(isLastResort);
    }
  }
  return pairs;
}
