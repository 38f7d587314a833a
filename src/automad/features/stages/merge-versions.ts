import {
  contentOf,
  currentFields,
  type Fields,
  HIDDEN,
  readable,
  sameContent,
  samePublished,
  type Versions,
} from '../../model/document.js';
import { type Decide, mergeValues, type Sides } from './three-way.js';

/** The place of an overlap that only the draft's owner can settle. */
export const DRAFT_PLACE = ':draft';

export function sameVersions(a: Versions, b: Versions): boolean {
  return sameContent(a.draft, b.draft) && samePublished(a, b);
}

export function mergeFields(
  { base, mine, theirs }: Sides<Fields | undefined>,
  decide: Decide,
): Fields | undefined {
  if (sameContent(base, theirs)) return mine;
  if (sameContent(base, mine) || !mine || !theirs) return sameContent(base, mine) ? theirs : mine;
  const stamps = Object.entries(theirs).filter(([name]) => name.startsWith(':'));
  const content = { base: contentOf(base ?? {}), mine: contentOf(mine), theirs: contentOf(theirs) };
  return { ...Object.fromEntries(stamps), ...(mergeValues(content, decide) as Fields) };
}

/** Merges the published versions, and what the dashboard shows, each for itself. */
export function mergeEachVersion(sides: Sides<Versions>, decide: Decide): Versions {
  const { base, mine, theirs } = sides;
  const merge = (version: (side: Versions) => Fields | undefined): Fields | undefined =>
    mergeFields({ base: version(base), mine: version(mine), theirs: version(theirs) }, decide);
  const published = samePublished(base, mine)
    ? theirs.published
    : merge((side) => readable(side.published) ?? side.draft);
  const draft = mine.draft || theirs.draft ? merge(currentFields) : undefined;
  return { published, draft: sameContent(draft, readable(published)) ? undefined : draft };
}

/** Merges two edits of a document. Ours never publishes or drops a draft that theirs has saved meanwhile. */
export function mergeVersions(sides: Sides<Versions>, decide: Decide, renames: boolean = false): Versions {
  const { base, mine, theirs } = sides;
  if (sameVersions(base, theirs)) return mine;
  if (sameVersions(mine, theirs) || (sameVersions(base, mine) && !renames)) return theirs;
  const publishes = renames || !samePublished(base, mine);
  const isNewDraft = theirs.draft !== undefined && !sameContent(base.draft, theirs.draft);
  const isBlind = publishes && theirs.published === HIDDEN && base.published !== HIDDEN;
  if (isBlind || (isNewDraft && (publishes || !mine.draft)))
    return sides[decide({ path: [DRAFT_PLACE], mine: undefined, theirs: undefined })];
  return mergeEachVersion(mine.draft ? sides : { ...sides, theirs: { published: theirs.published } }, decide);
}
