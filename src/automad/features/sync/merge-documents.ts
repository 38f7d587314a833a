import { hashOf } from '../../../common/hash.js';
import type { SiteWideRef } from '../../backend/overlay/overlay.js';
import {
  componentsIn,
  contentOf,
  currentFields,
  type Fields,
  hidesPublished,
  knownVersions,
  mapVersions,
  matchesVersions,
  readable,
  sameContent,
  samePublished,
  stateOf,
  type Versions,
} from '../../model/document.js';
import type { PageLocation } from '../../model/moves.js';
import { lastSegment } from '../../model/page-urls.js';
import { mergeFields, sameVersions } from '../stages/merge-versions.js';
import { type Decide, mapSides, type Sides } from '../stages/three-way.js';
import type { Layout, Page, Pairing, Side } from './pairing.js';

export type Owner = Page | SiteWideRef;

/** A document as each side has it, with nothing in it that depends on where pages are. */
export type Comparable = Partial<Record<Side, Versions>>;

/** Far quicker than Node's own, which counts on a site of thousands of pages. */
function isEqualJson(a: unknown, b: unknown): boolean {
  if (a === b) return true;
  if (typeof a !== 'object' || typeof b !== 'object' || !a || !b) return false;
  for (const key in a) if (!isEqualJson((a as Fields)[key], (b as Fields)[key])) return false;
  for (const key in b) if (!(key in a)) return false;
  return true;
}

export function isSame(a: Versions, b: Versions): boolean {
  // Most documents are the same to the letter, which is far quicker to tell.
  return isEqualJson(a, b) || sameVersions(a, b);
}

function withoutIdleDraft({ draft, published }: Versions): Versions {
  return { draft: draft && sameContent(draft, readable(published)) ? undefined : draft, published };
}

/** Without time stamps, and without a slug unless a draft is to rename the page. */
function bare(versions: Versions, at: PageLocation | undefined): Versions {
  const strip = (fields: Fields): Fields => {
    const renames = fields === versions.draft && at && at.url !== '/';
    const keepsSlug =
      !at || (renames && ![at.url, at.path].map(lastSegment).includes(fields['slug'] as string));
    const kept: Fields = {};
    for (const name in fields)
      if (name[0] !== ':' && (name !== 'slug' || keepsSlug)) kept[name] = fields[name];
    return kept;
  };
  return withoutIdleDraft(mapVersions(versions, strip) ?? versions);
}

/** Returns a function that gives a document's sides, with their links leading to the pages in `layout`. */
export function comparing(pairing: Pairing, layout: Layout): (owner: Owner) => Comparable {
  const sides = (['base', 'source', 'target'] as const).map((side) => ({
    side,
    relink: pairing.relinker(side, layout),
  }));
  return (owner) => {
    const page = typeof owner === 'string' ? undefined : owner;
    const found: Comparable = {};
    for (const { side, relink } of sides) {
      const versions = page ? page[side]?.versions : pairing.copies[side]?.siteWide[owner as SiteWideRef];
      if (versions && (side !== 'base' || !page || page.base!.files))
        found[side] = bare(relink(versions, page), page?.[side]);
    }
    // What the source does not reveal is taken to be unchanged.
    const { base, source, target } = found;
    if (source && hidesPublished(source))
      found.source = withoutIdleDraft({ draft: source.draft, published: (base ?? target)?.published });
    return found;
  };
}

function mergePublished(
  sides: Sides<Versions>,
  current: Fields | undefined,
  decide: Decide,
): Versions['published'] {
  const { base, mine, theirs } = sides;
  if (samePublished(base, mine)) return theirs.published;
  if (hidesPublished(theirs)) {
    const isUntouched = sameContent(theirs.draft, currentFields(base));
    if (isUntouched || sameContent(current, readable(mine.published))) return mine.published;
    const overlap = {
      path: ['published version'],
      mine: 'published anew',
      theirs: 'hidden behind a new draft, which is kept either way',
    };
    return sides[decide(overlap)].published;
  }
  if (samePublished(base, theirs)) return mine.published;
  const known = mapSides(sides, ({ published }) => readable(published));
  return mergeFields({ ...known, base: known.base ?? base.draft }, decide);
}

/** Each version is merged for itself, so a draft stays a draft, on whichever side it was written. */
function mergeWithBase(sides: Sides<Versions>, decide: Decide): Versions {
  const { base, mine, theirs } = sides;
  if (isSame(base, mine)) return theirs;
  const draft = mine.draft || theirs.draft ? mergeFields(mapSides(sides, currentFields), decide) : undefined;
  const published = mergePublished(sides, draft, decide);
  return withoutIdleDraft({ draft, published });
}

/** Components are things of their own, so each side first gets those that only the other has. */
function withAllComponents(mine: Versions, theirs: Versions): [mine: Versions, theirs: Versions] {
  const byId = (fields: Fields): [unknown, Fields][] => componentsIn(fields).map((one) => [one['id'], one]);
  const joined = (last: 0 | 1, own: Versions): Versions => {
    const join = (...both: Fields[]): Fields => ({
      components: [...new Map([both[1]!, both[0]!, both[last]!].flatMap(byId)).values()],
    });
    const published = join(readable(mine.published) ?? {}, readable(theirs.published) ?? {});
    return withoutIdleDraft({
      draft: (mine.draft ?? theirs.draft) && join(currentFields(mine), currentFields(theirs)),
      published: hidesPublished(own) ? own.published : published,
    });
  };
  return [joined(0, mine), joined(1, theirs)];
}

/** With nothing to tell who changed what, one side stands as a whole. */
function chooseWhole(mine: Versions, theirs: Versions, decide: Decide): Versions {
  if (matchesVersions(theirs, mine)) return theirs;
  if (knownVersions(theirs).every((fields) => Object.keys(fields).length === 0)) return mine;
  const differing = (a: Fields = {}, b: Fields = {}): Parameters<Decide>[0][] =>
    Object.keys({ ...a, ...b })
      .filter((name) => hashOf([contentOf({ [name]: a[name] })]) !== hashOf([contentOf({ [name]: b[name] })]))
      .map((name) => ({ path: [name], mine: a[name], theirs: b[name] }));
  const overlaps = differing(currentFields(mine), currentFields(theirs));
  if (overlaps.length === 0)
    overlaps.push({ path: ['published version'], mine: stateOf(mine), theirs: stateOf(theirs) });
  return { mine, theirs }[overlaps.map(decide)[0]!];
}

export function mergeDocument(owner: Owner, { base, source, target }: Comparable, decide: Decide): Versions {
  if (!source || !target) return (target ?? source)!;
  if (isSame(source, target)) return target;
  if (base) return mergeWithBase({ base, mine: source, theirs: target }, decide);
  const [mine, theirs] = owner === 'components' ? withAllComponents(source, target) : [source, target];
  return chooseWhole(mine, theirs, decide);
}
