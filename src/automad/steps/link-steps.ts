import { hashOf } from '../../common/hash.js';
import { RECENT } from '../backend/documents.js';
import { pathOf, referenceTest, relinked, type Relinking } from '../content/references/addresses.js';
import { rewritten } from '../content/references/automad-rewriting.js';
import type { Reference } from '../content/references/references.js';
import { referencesByName, type Relinked, relinkedBack } from '../content/references/relink-back.js';
import {
  type DocumentRef,
  type Fields,
  hidesPublished,
  isPage,
  knownVersions,
  mapVersions,
  type PageUrl,
  type Versions,
  versionsOf,
} from '../model/document.js';
import {
  isWithin,
  locationAfter,
  newPaths,
  type PageMove,
  refAfter,
  relocated,
  type Relocation,
  relocationOf,
  reversed,
  versionsAfter,
} from '../model/moves.js';
import type { PageSummary } from '../model/page-summary.js';
import { lastSegment, parentUrl } from '../model/page-urls.js';
import { automadsShare } from './automads-share.js';
import type { DocumentChange } from './document-change.js';
import { openDocument } from './open-document.js';
import {
  mayUseUnseen,
  type PlacedDocument,
  spellingsOfFile,
  spellingsOfPage,
  suspects,
  usesFile,
} from './referrers.js';
import type { ShieldingStep } from './shields.js';
import type { Moved, Scene } from './site-step.js';
import type { AutomadSite } from './site.js';

/** A step that changes an address, so that references have to follow. */
export interface RelocatingStep extends ShieldingStep {
  /** References that led to the new address before anything was there. An undo leaves them alone. */
  olderLinks?: { ref: DocumentRef; names: string[] }[];
  /** Set on a move in a journal of format 1, which took along every mention of the address, links or not. */
  takesMentions?: boolean;
  /** The move that links followed, for the pages that were in the trash meanwhile. */
  moved?: PageMove;
}

/** A step that makes one document's references follow, in each of its versions, and publishes no draft. */
export interface LinkStep extends DocumentChange {
  follows: Relocation;
}

export interface Links {
  steps: LinkStep[];
  /** For the step that they follow. */
  marks: Pick<RelocatingStep, 'olderLinks' | 'carried' | 'takesMentions' | 'moved'>;
  /** The documents whose hidden published version may keep the old address. */
  behindDrafts: DocumentRef[];
}

interface AddressChange {
  relocation: Relocation;
  move?: PageMove;
  takesMentions?: boolean;
}

function pairsOf(before: Versions, after: Versions): Relinked[] {
  return knownVersions(before).map((fields, index) => ({
    before: fields,
    after: knownVersions(after)[index]!,
  }));
}

/** How one version of a document is to change. */
function relinkerFor(
  { ref }: PlacedDocument,
  relinking: Relinking,
  { undone }: Scene,
  pages: Set<string>,
  takesMentions: boolean | undefined,
): (fields: Fields) => Fields {
  const { relocation } = relinking;
  if (takesMentions) return (fields) => rewritten(fields, relocation);
  if (undone.length === 0) return (fields) => relinked(fields, relinking);
  const forth = hashOf(relocation.map(([from, to]) => [to, from]));
  const step = (undone as (LinkStep & { movesTo?: string })[]).find(
    (other) => other.follows && other.ref === ref && !other.movesTo && hashOf(other.follows) === forth,
  );
  const earlier = step ? pairsOf(step.before, step.after) : [];
  // A page that has moved since is known by its blocks.
  const older = (undone as RelocatingStep[]).flatMap(({ olderLinks = [] }) =>
    olderLinks.flatMap((link) =>
      link.ref === ref || (isPage(link.ref) && !pages.has(link.ref)) ? link.names : [],
    ),
  );
  return (fields) => relinkedBack(fields, relinking, earlier, older);
}

async function linksIn(
  site: AutomadSite,
  scene: Scene,
  documents: PlacedDocument[],
  change: AddressChange,
): Promise<Omit<Links, 'behindDrafts'>> {
  const { relocation, move, takesMentions } = change;
  const addresses = await site.backend.addresses();
  const mayConcern = referenceTest(relocation.flat().map(lastSegment));
  const hasOlderLinks = (scene.undone as RelocatingStep[]).some(({ olderLinks }) => olderLinks);
  const pages = new Set((hasOlderLinks ? await site.backend.listPages(RECENT) : []).map(({ url }) => url));
  const steps: LinkStep[] = [];
  const olderLinks: RelocatingStep['olderLinks'] = [];
  for (const found of documents) {
    const after = found.origin && move ? locationAfter(found.origin, move) : found.origin;
    if (after === found.origin && !takesMentions && !mayConcern(found)) continue;
    const ref = after?.url ?? found.ref;
    const relink = relinkerFor(
      found,
      { relocation, before: found.origin, after, site: addresses },
      scene,
      pages,
      takesMentions,
    );
    // What is written back is read exactly.
    const document = ref === 'shared' && mapVersions(found, relink) ? await openDocument(site, ref) : found;
    const wanted = mapVersions(document, relink);
    const isOlder = (reference: Reference): boolean => {
      const path = pathOf(reference, found.origin, addresses);
      return (
        path !== undefined &&
        relocated(path, relocation) === path &&
        newPaths(relocation).some((to) => isWithin(path, to))
      );
    };
    const older = pairsOf(document, wanted ?? document).flatMap((pair) =>
      [...referencesByName(pair)].flatMap(([name, reference]) => (isOlder(reference) ? name : [])),
    );
    if (older.length > 0) olderLinks.push({ ref, names: older });
    if (!wanted) continue;
    const arrived = (versions: Versions): Versions =>
      move?.from.url === found.ref ? versionsAfter(versions, move) : versionsOf(versions);
    steps.push({
      kind: 'document',
      ref,
      before: arrived(document),
      after: arrived(wanted),
      draftBy: document.draftBy,
      follows: relocation,
    });
  }
  return {
    steps,
    marks: { olderLinks: olderLinks.length > 0 ? olderLinks : undefined, takesMentions: undefined },
  };
}

/** The steps that follow a page's move. They name documents by where they are afterwards. */
export async function linksAfterMove(
  site: AutomadSite,
  scene: Scene,
  move: PageMove,
  { takesMentions, except }: { takesMentions?: boolean; except?: PageUrl },
): Promise<Links> {
  const relocation = relocationOf(move);
  const isByReference = !(takesMentions && site.backend.can.moveQuietly);
  const texts = isByReference ? relocation.flat().flatMap(spellingsOfPage) : undefined;
  // A relative link needs no slash on the parent, and need not name the page at all on those that move.
  const parents = [move.from.url, move.to.url].map(parentUrl);
  const isNear = ({ url }: PageSummary): boolean => isWithin(url, move.from.url) || parents.includes(url);
  const documents = (await suspects(site, scene, texts, isNear)).filter(({ ref }) => ref !== except);
  const { steps, marks } = await linksIn(site, scene, documents, { relocation, move, takesMentions });
  if (site.backend.can.moveQuietly) return { steps, marks: { ...marks, moved: move }, behindDrafts: [] };
  const { carried, behindDrafts } = await automadsShare(site, documents, steps, { move, takesMentions });
  const carriedAfter = new Set(carried.map((ref) => refAfter(ref, move)));
  return {
    steps: steps.map((step) => (carriedAfter.has(step.ref) ? { ...step, begunByAutomad: true } : step)),
    marks: { ...marks, moved: move, carried: [...new Set([...carried, ...carriedAfter])] },
    behindDrafts,
  };
}

/** The steps that lead other documents' links to the new address of a page that enters or leaves the trash. */
export async function linksFromOutside(site: AutomadSite, scene: Scene, move: PageMove): Promise<Links> {
  const relocation = relocationOf(move);
  const ends = [move.from.url, move.to.url];
  const isParent = ({ url }: PageSummary): boolean => ends.map(parentUrl).includes(url);
  const documents = (
    await suspects(site, scene, relocation.flat().flatMap(spellingsOfPage), isParent)
  ).filter(({ ref }) => !isWithin(ref, move.from.url));
  const { steps, marks } = await linksIn(site, scene, documents, { relocation });
  const behindDrafts = steps.flatMap(({ ref, before }) => (hidesPublished(before) ? ref : []));
  return { steps, marks: { ...marks, moved: move }, behindDrafts };
}

/** The steps that follow a file to its new path. */
export async function linksAfterFile(
  site: AutomadSite,
  scene: Scene,
  from: string,
  to: string,
): Promise<Links & { left: DocumentRef[] }> {
  const documents = await suspects(site, scene, [from, to].flatMap(spellingsOfFile));
  const { steps, marks } = await linksIn(site, scene, documents, { relocation: [[from, to]] });
  const behindDrafts: DocumentRef[] = [];
  for (const document of documents) {
    const isRelinked = steps.some(({ ref }) => ref === document.ref);
    if (await mayUseUnseen(site, document, from, isRelinked)) behindDrafts.push(document.ref);
  }
  const addresses = await site.backend.addresses();
  const relinkedTo = new Map(steps.map(({ ref, after }) => [ref, after]));
  // A pattern cannot follow, nor can a bare name in a site-wide document, which means another file on each page.
  const left = documents.filter((document) => {
    const uses = (file: string): boolean =>
      usesFile({ ...document, ...relinkedTo.get(document.ref) }, file, addresses);
    return uses(from) && !uses(to);
  });
  return { steps, marks, behindDrafts, left: left.map(({ ref }) => ref) };
}

/** A move that has been made on the overlay, for the steps that were planned without it. */
export async function movedOn(site: AutomadSite, move: PageMove): Promise<Moved> {
  const [pages, addresses] = await Promise.all([site.backend.listPages(RECENT), site.backend.addresses()]);
  return {
    move,
    relink(ref, versions) {
      const url = refAfter(ref, move);
      const after = pages.find((page) => page.url === url);
      const before = after && locationAfter(after, reversed(move));
      const relinking = { relocation: relocationOf(move), before, after, site: addresses };
      const next = mapVersions(versions, (fields) => relinked(fields, relinking)) ?? versions;
      return ref === move.from.url ? versionsAfter(next, move) : next;
    },
  };
}
