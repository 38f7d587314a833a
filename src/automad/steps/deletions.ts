import type { Step } from '../../changes/plan.js';
import { hashOf } from '../../common/hash.js';
import type { TrashedPage } from '../backend/documents.js';
import type { PageUrl } from '../model/document.js';
import {
  locationAfter,
  type PageLocation,
  type PageMove,
  type Relocation,
  relocationOf,
} from '../model/moves.js';
import { isBelow, parentUrl } from '../model/page-urls.js';
import type { RelocatingStep } from './link-steps.js';
import type { AutomadSite } from './site.js';
import { isEntryOf, type RestoreStep, type TrashStep } from './trash-change.js';

// Automad's trash forgets where a page came from; the journal knows for the pages that we deleted.

/** Besides undos. The steps of other changes need not be read. A page that takes a redirect's address deletes that. */
const MAY_DELETE = [
  'pages.create',
  'pages.update',
  'pages.batch_update',
  'pages.publish',
  'pages.move',
  'pages.trash_restore',
  'site.add_language',
  'site.translate',
  'pages.delete',
  'site.batch',
  'site.sync',
  'stage.release',
];

export interface Deletion extends TrashStep {
  /** The change that made it, and its place among that change's steps. */
  changeId: string;
  index: number;
  lineage: string;
  /** True once a restore has found another page under its name in the trash. */
  disproved: boolean;
}

export function lineageOf(step: TrashStep): string {
  return step.lineage ?? hashOf(step);
}

type Trashing = TrashStep & { lineage: string };

/** The deletions, and the restores that found another page in the trash. */
function trashingIn(any: Step): Trashing | RestoreStep | undefined {
  const step = any as TrashStep | RestoreStep;
  if (step.kind === 'page-trash') return { ...step, lineage: lineageOf(step) };
  return step.kind === 'page-restore' && step.mistaken ? step : undefined;
}

/** Newest first. */
export function* deletions(
  { ledger: { journal } }: AutomadSite,
  matches: (step: Trashing) => boolean = () => true,
): Generator<Deletion> {
  const mistaken = new Set<string>();
  for (const change of journal.newestFirst()) {
    if (!MAY_DELETE.includes(change.action) && !change.undoes && change.status !== 'failed') continue;
    for (const { index, status, value: step } of journal.extracts(change, trashingIn).reverse()) {
      if (step.kind === 'page-restore') mistaken.add(step.trashPath);
      else if (status === 'done' && matches(step))
        yield { ...step, changeId: change.id, index, disproved: mistaken.has(step.trashPath ?? '') };
    }
  }
}

export function latestDeletion(
  site: AutomadSite,
  matches: (step: Trashing) => boolean,
): Deletion | undefined {
  for (const deletion of deletions(site, matches)) return deletion;
  return undefined;
}

/** Returns a function that finds the deletion which put an entry into the trash. */
export function originsOf(site: AutomadSite): (page: TrashedPage) => Deletion | undefined {
  const known = new Map([...deletions(site)].reverse().map((step) => [step.trashPath, step]));
  return (page) => {
    const latest = known.get(page.path);
    return latest && !latest.disproved && isEntryOf(page, latest) ? latest : undefined;
  };
}

export async function isInTrash(site: AutomadSite, step: TrashStep | RestoreStep): Promise<boolean> {
  const entry = (await site.backend.listTrash()).find((page) => isEntryOf(page, step));
  if (!entry || step.kind === 'page-trash' || !step.revision) return entry !== undefined;
  // Two pages can share a title and a second, or all their content but that of their children.
  const latest = latestDeletion(site, ({ trashPath }) => trashPath === step.trashPath);
  return (
    !latest ||
    (!latest.disproved && latest.revision === step.revision && latest.below?.length === step.below?.length)
  );
}

/** A page's move, or a file's. */
export interface LaterMove {
  relocation: Relocation;
  move?: PageMove;
}

interface MovingStep extends RelocatingStep {
  url?: PageUrl;
  ref?: PageUrl;
  movesTo?: PageUrl;
  relocates?: [string, string];
  after?: unknown;
}

/** For a step that noted no folder, which is nearly always named as the URL is. */
export function assumedLocation(url: PageUrl): PageLocation {
  return { url, path: `${url}/` };
}

function moveIn(step: MovingStep): LaterMove | undefined {
  const { url, ref, movesTo, relocates, after } = step;
  // Taking back a restore leads the links to the page's former address.
  const { linkedAs } = step.kind === 'page-trash' ? (step as TrashStep) : { linkedAs: undefined };
  const moved = linkedAs ? { from: locationOf(step as TrashStep), to: linkedAs } : step.moved;
  if (relocates) return after ? undefined : { relocation: [relocates] };
  const from = url ?? ref;
  const move = moved ?? (from && movesTo && { from: assumedLocation(from), to: assumedLocation(movesTo) });
  return move && { move, relocation: relocationOf(move) };
}

/** Oldest first. An undo takes back the later steps of the deletion's own change first, and so leaves them out. */
export function movesSince(
  { ledger: { journal } }: AutomadSite,
  { changeId, index }: Deletion,
  isUndo: boolean = false,
): LaterMove[] {
  const moves: LaterMove[][] = [];
  for (const change of journal.newestFirst()) {
    const isOwn = change.id === changeId;
    const steps = isOwn && isUndo ? [] : journal.extracts(change, moveIn);
    moves.unshift(
      steps.flatMap((step) => (step.status === 'done' && (!isOwn || step.index > index) ? step.value : [])),
    );
    if (isOwn) break;
  }
  return moves.flat();
}

/** Where a deleted page would be now. It goes along with its ancestors, but not with a page that took its name. */
export function carriedAlong(page: PageLocation, moves: LaterMove[]): PageLocation {
  return moves.reduce(
    (at, { move }) => (move && isBelow(at.url, move.from.url) ? locationAfter(at, move) : at),
    page,
  );
}

export function locationOf({ url, contents }: TrashStep): PageLocation {
  return { url, path: contents?.pages[0]?.path ?? assumedLocation(url).path };
}

export function formerParent(site: AutomadSite, deletion: Deletion): PageUrl {
  return parentUrl(carriedAlong(locationOf(deletion), movesSince(site, deletion)).url);
}
