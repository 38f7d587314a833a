import { hashOf } from '../../../common/hash.js';
import type { Overlay, SiteWideRef } from '../../backend/overlay/overlay.js';
import type { OverlayPage } from '../../backend/overlay/tree.js';
import { relinked } from '../../content/references/addresses.js';
import {
  currentFields,
  isPage,
  mapVersions,
  type PageUrl,
  revisionOf,
  textOf,
  type Versions,
  versionsOf,
} from '../../model/document.js';
import {
  locationAfter,
  type PageLocation,
  type PageMove,
  relocationOf,
  versionsAfter,
} from '../../model/moves.js';
import { lastSegment } from '../../model/page-urls.js';
import { changesPublished } from '../../steps/document-change.js';
import type { DocumentStep } from '../../steps/document-rehearsal.js';
import { opened } from '../../steps/open-document.js';
import { childNames } from '../../steps/sibling-order.js';
import type { AutomadSite } from '../../steps/site.js';
import type { TrashStep } from '../../steps/trash-change.js';
import type { OrderStep } from '../../steps/tree-steps.js';
import { type Finding, type Judge, REPLACED_PLACE } from './conflicts.js';
import { mergeEachVersion, mergeVersions, sameVersions } from './merge-versions.js';
import type { Decide, Sides } from './three-way.js';
import { mergeWhole, Tracked } from './tracked.js';

export type DocumentOwner = OverlayPage | SiteWideRef;

/** A staged deletion notes the revision of each of the site's pages that it takes, by its URL on the site. */
export interface StagedTrashStep extends TrashStep {
  seen?: Record<string, string>;
  /** The same for their lists of files. */
  seenFiles?: Record<string, string>;
}

interface TrackedDocument {
  versions: Tracked<Versions>;
  /** Where the links in `base` and `theirs` take the page to be. */
  at?: PageLocation;
  renames: boolean;
  /** Whether the first step that ended a draft published it, and did not discard it. */
  publishesDraft?: boolean;
}

function createdOf(versions: Versions): string {
  return textOf(currentFields(versions)[':created']);
}

/** A stage knows pages by their URLs. Only the time of creation tells that another page has taken one. */
function areOtherPages(created: string | undefined, now: Versions): boolean {
  return Boolean(created && createdOf(now)) && created !== createdOf(now);
}

function mergeDocument(
  sides: Sides<Versions>,
  decide: Decide,
  renames: boolean,
  publishesDraft?: boolean,
): Versions {
  const { base, mine, theirs } = sides;
  if (areOtherPages(createdOf(base), theirs) && !sameVersions(base, mine))
    return sides[decide({ path: [REPLACED_PLACE], mine: undefined, theirs: undefined })];
  // Both sides have gone on from that draft, so what the site has dropped of it must not come back.
  const isPastDraft = publishesDraft && base.draft && !theirs.draft;
  return mergeVersions(isPastDraft ? { ...sides, base: { published: base.draft } } : sides, decide, renames);
}

/** Merges a stage's documents, orders and deletions with what has happened on the site since. */
export class StagedPages {
  /** The documents that a step has changed for their own sake, and not only to follow a move. */
  readonly edited = new Set<DocumentOwner>();
  private readonly documents = new Map<DocumentOwner, TrackedDocument>();
  private readonly orders = new Map<OverlayPage, Tracked<string[]>>();
  private readonly deletions = new Map<OverlayPage, Finding[]>();
  private readonly moves: PageMove[] = [];
  /** When each page that the stage moves or renames was created. */
  private readonly movers = new Map<OverlayPage, string | undefined>();

  constructor(
    private readonly site: AutomadSite,
    private readonly overlay: Overlay,
    private readonly judge: Judge,
  ) {}

  /** Call this before the step is shown, and the function that it returns afterwards. */
  async takeDocument(step: DocumentStep): Promise<() => void> {
    const { ref, before, after, follows, moved } = step;
    const owner = isPage(ref) ? this.overlay.tree.at(ref) : ref;
    if (owner && !follows) this.edited.add(owner);
    const isFirst = owner !== undefined && !this.documents.has(owner);
    const tracked = owner && (this.documents.get(owner) ?? (await this.track(owner, before)));
    if (tracked) {
      if (!isFirst) tracked.versions.take(before, after);
      tracked.versions.sides.mine = after;
      tracked.renames ||= moved !== undefined;
      if (before.draft && !after.draft) tracked.publishesDraft ??= changesPublished(step);
    }
    if (moved && isPage(ref)) this.noteMover(ref, createdOf(before));
    if (moved) await this.takeMove(moved);
    return () => owner && this.show(owner);
  }

  /** Links follow on both sides, so that those which others have added meanwhile lead to the page too. */
  async takeMove(move: PageMove): Promise<void> {
    this.moves.push(move);
    for (const tracked of this.documents.values()) await this.follow(tracked, move);
  }

  noteMover(url: PageUrl, created: string | undefined): void {
    const page = this.overlay.tree.at(url);
    if (page) this.movers.set(page, created);
  }

  /** Whether the site has another page where the stage found one that it moves. */
  async movesAnother(page: OverlayPage): Promise<boolean> {
    const created = this.movers.get(page);
    const now = created && page.siteUrl && (await this.overlay.onSite(page.siteUrl));
    return now ? areOtherPages(created, now) : false;
  }

  showAll(): void {
    for (const owner of this.documents.keys()) this.show(owner);
  }

  /** The step with the order that the stage and the site give together. */
  async takeOrder(step: OrderStep): Promise<OrderStep> {
    const parent = this.overlay.tree.at(step.parent);
    if (!parent) return step;
    const present = await childNames(this.overlay, step.parent);
    const common = (names: string[]): string[] =>
      names.filter((name) => present.includes(name) && step.before.includes(name));
    const earlier = this.orders.get(parent);
    const tracked =
      earlier ?? new Tracked(`order ${parent.origin}`, common(step.before), common(present), mergeWhole);
    this.orders.set(parent, tracked);
    tracked.sides.mine = common(step.after);
    const result = tracked.result(this.judge);
    return result === tracked.sides.mine ? step : { ...step, after: result };
  }

  /** The revisions of the site's pages at and below a URL. */
  async revisionsAt(url: PageUrl): Promise<Record<string, string>> {
    const origins = (await this.sitePagesAt(url)).map(({ siteUrl }) => siteUrl!);
    await this.overlay.load(origins);
    const revisions: Record<string, string> = {};
    for (const origin of origins) {
      const document = await this.overlay.onSite(origin);
      if (document) revisions[origin] = revisionOf(document);
    }
    return revisions;
  }

  /** The same for their lists of files. */
  async fileListsAt(url: PageUrl): Promise<Record<string, string>> {
    const lists: Record<string, string> = {};
    for (const page of await this.sitePagesAt(url)) {
      const files = await this.overlay.media.onSite(page);
      lists[page.siteUrl!] = hashOf(files.map(({ name, size, caption }) => [name, size, caption]));
    }
    return lists;
  }

  /** False when the deletion gives way to what the site has gained since. */
  async takeDeletion({ url, seen, seenFiles }: StagedTrashStep): Promise<boolean> {
    const page = this.overlay.tree.at(url);
    if (!page || !seen) return true;
    const files = seenFiles && (await this.fileListsAt(url));
    const changed = Object.entries(await this.revisionsAt(url)).filter(
      ([origin, revision]) => seen[origin] !== revision || seenFiles?.[origin] !== files?.[origin],
    );
    const findings: Finding[] = [];
    this.deletions.set(page, findings);
    if (changed.length === 0) return true;
    const theirs = `changed or added since: ${changed.map(([origin]) => origin).join(', ')}`;
    return (
      this.judge.deciding(`delete ${page.origin}`, findings)({ path: [], mine: 'deleted', theirs }) === 'mine'
    );
  }

  /** Whether the stage leaves a document otherwise than it found it. */
  changes(owner: DocumentOwner): boolean {
    const sides = this.documents.get(owner)?.versions.sides;
    return sides !== undefined && !sameVersions(sides.base, sides.mine);
  }

  *findings(): Generator<[subject: string, findings: Finding[]]> {
    for (const [owner, { versions }] of this.documents) {
      if (typeof owner === 'string') yield [owner, versions.findings];
      else if (owner.isInTree) yield [owner.url, versions.findings];
    }
    for (const [parent, { findings }] of this.orders)
      if (parent.isInTree) yield [`the order under ${parent.url}`, findings];
    for (const [page, findings] of this.deletions)
      if (!page.isInTree) yield [page.origin ?? page.url, findings];
  }

  private async sitePagesAt(url: PageUrl): Promise<OverlayPage[]> {
    const top = this.overlay.tree.at(url);
    return (top ? await this.overlay.tree.subtree(top) : []).filter(({ siteUrl }) => siteUrl);
  }

  private show(owner: DocumentOwner): void {
    const tracked = this.documents.get(owner);
    if (tracked) this.overlay.put(owner, tracked.versions.result(this.judge));
  }

  /** A document that no step has written yet is as the site had it, whatever has moved. */
  private async track(owner: DocumentOwner, found: Versions): Promise<TrackedDocument | undefined> {
    const origin = typeof owner === 'string' ? owner : owner.siteUrl;
    if (!origin) return undefined;
    if (origin === 'shared' && this.site.writing) await this.overlay.refresh();
    const document = await this.overlay.onSite(origin);
    const theirs = document ? versionsOf(opened(this.site, origin, document)) : found;
    const needsPlace = typeof owner !== 'string' && document !== undefined;
    const row = needsPlace ? await this.overlay.tree.rowOf(owner) : undefined;
    const name = row && lastSegment(row.path);
    const tracked: TrackedDocument = {
      versions: new Tracked(
        origin,
        found,
        theirs,
        (sides, decide) =>
          mergeDocument(
            sides,
            decide,
            tracked.renames && (owner as OverlayPage).name !== name,
            tracked.publishesDraft,
          ),
        mergeEachVersion,
      ),
      at: row,
      renames: false,
    };
    for (const move of this.moves) await this.follow(tracked, move);
    this.documents.set(owner, tracked);
    return tracked;
  }

  private async follow(tracked: TrackedDocument, move: PageMove): Promise<void> {
    const { at: before } = tracked;
    const after = before && locationAfter(before, move);
    const relinking = { relocation: relocationOf(move), before, after, site: await this.overlay.addresses() };
    const { sides } = tracked.versions;
    for (const side of ['base', 'theirs'] as const) {
      const linked = mapVersions(sides[side], (fields) => relinked(fields, relinking)) ?? sides[side];
      sides[side] = before?.path === move.from.path ? versionsAfter(linked, move) : linked;
    }
    if (before?.path === move.from.path) sides.mine = versionsAfter(sides.mine, move);
    tracked.at = after;
  }
}
