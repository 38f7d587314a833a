import type { Difference } from '../../changes/diff.js';
import { hashOf } from '../../common/hash.js';
import type { Backend } from '../backend/backend.js';
import { type PageDocument, RECENT, type TrashedPage } from '../backend/documents.js';
import { type Fields, mapVersions, type PageUrl, revisionOf, type Versions } from '../model/document.js';
import type { PageLocation } from '../model/moves.js';
import type { PageSummary } from '../model/page-summary.js';
import type { RelocatingStep } from './link-steps.js';
import type { Position } from './sibling-order.js';

export interface KeptDocument extends Versions {
  url: PageUrl;
  draftBy?: string;
}

/** What a restore is planned on, since a live site's trash cannot be read. The deleted page comes first in both. */
export interface Contents {
  pages: PageSummary[];
  /** Of the pages below it, only those with references into the site. */
  documents: KeptDocument[];
}

interface TrashedSubtree {
  url: PageUrl;
  title: string;
  position: Position;
  /** The page's revision and the URLs below it, where they are known. */
  revision?: string;
  below?: PageUrl[];
  /** Its time stamp, which is all that a live site's trash tells besides the title. */
  modified?: string;
  /** Whether it is public itself in the trash, and whether visitors reached it before. */
  open?: boolean;
  live?: boolean;
  /** Names the first deletion of a page that has since gone in and out of the trash. */
  lineage?: string;
  /** Where other documents' links lead while it is in the trash, if that is not its own address. */
  linkedAs?: PageLocation;
}

export interface TrashStep extends TrashedSubtree {
  kind: 'page-trash';
  /** Found out when the step runs. */
  trashPath?: string;
  /** True when the page was made private only for its way back through the top level. */
  veiled?: boolean;
  contents?: Contents;
}

export interface RestoreStep extends TrashedSubtree, RelocatingStep {
  kind: 'page-restore';
  trashPath: string;
  /** The documents that the followers were planned on, by their path below the page. */
  expects?: Record<string, string>;
  /** The page's revision once the followers have run, if they change it. */
  revisionAfter?: string;
  /** Set when the trash turned out to hold another page than the journal said. */
  mistaken?: boolean;
  /** Set on a step in a journal of format 1 that was cut short while it had the draft off the site. */
  liftedDraft?: Fields;
}

/** The URLs of all pages below one, in tree order. */
export async function descendants(backend: Backend, url: PageUrl): Promise<PageUrl[]> {
  const urls: PageUrl[] = [];
  for (const child of await backend.children(url, RECENT))
    urls.push(child.url, ...(await descendants(backend, child.url)));
  return urls;
}

function revisionAs(versions: Versions, slug: string): string {
  return revisionOf(mapVersions(versions, (fields) => ({ ...fields, slug })) ?? versions);
}

/** A page keeps its content in the trash, but a folder that was renamed there gives it another slug. */
export function hasRevision(versions: Versions, { revision, position }: TrashedSubtree): boolean {
  return (
    revision === undefined || [revisionOf(versions), revisionAs(versions, position.name)].includes(revision)
  );
}

export function expectationsOf({ url: top, contents }: TrashStep): RestoreStep['expects'] {
  const entries = contents?.documents.map((page) => [page.url.slice(top.length), revisionAs(page, '')]);
  return entries && Object.fromEntries(entries);
}

/** Whether the pages at and below `top` are those that a step means. `pages` has at least the expected ones. */
export function isSubtreeOf(
  step: TrashStep | RestoreStep,
  { top, below, pages }: { top: string; below: string[]; pages: (Versions & { url: string })[] },
): boolean {
  const shape = (urls: string[], start: string): string =>
    hashOf(urls.map((url) => url.slice(start.length)).sort());
  const found = new Map(pages.map((page) => [page.url.slice(top.length), page]));
  const expects = step.kind === 'page-trash' ? expectationsOf(step) : step.expects;
  const root = found.get('');
  return (
    (!step.below || shape(step.below, step.url) === shape(below, top)) &&
    (expects
      ? Object.entries(expects).every(
          ([path, revision]) => revisionAs(found.get(path) ?? {}, '') === revision,
        )
      : !root || hasRevision(root, step))
  );
}

/** Whether an entry of the trash is the page that a step deleted, and not a later one of that name. */
export function isEntryOf(entry: TrashedPage, step: TrashStep | RestoreStep): boolean {
  const { path, document, below = [] } = entry;
  if (path !== step.trashPath || entry.title !== step.title) return false;
  if (!document) return !step.modified || entry.lastModified === step.modified;
  const pages: PageDocument[] = [{ ...document, url: path as PageUrl }, ...below];
  return isSubtreeOf(step, { top: path, below: below.map(({ url }) => url), pages });
}

/** The same step for a page at another URL. */
export function placedAt<S extends TrashedSubtree>(step: S, url: PageUrl): S {
  return { ...step, url, below: step.below?.map((child) => (url + child.slice(step.url.length)) as PageUrl) };
}

export function subtreeDiff(what: string, sign: string, step: TrashedSubtree): Difference[] {
  const { url, title, below = [] } = step;
  return [`${what}:`, `${sign}${url} (${title})`, ...below.map((child) => sign + child)].map((event) => ({
    event,
  }));
}
