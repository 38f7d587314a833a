import type { Step } from '../../../changes/plan.js';
import { ToolError } from '../../../common/errors.js';
import { RECENT } from '../../backend/documents.js';
import type { Overlay } from '../../backend/overlay/overlay.js';
import type { OverlayPage } from '../../backend/overlay/tree.js';
import { type PageUrl, readable, textOf, type Versions } from '../../model/document.js';
import { lastSegment, urlAt } from '../../model/page-urls.js';
import { freeName } from '../../model/slug.js';
import { storableName } from '../../steps/move-consequences.js';
import { childNames, positionOf } from '../../steps/sibling-order.js';
import { placedAt, type RestoreStep } from '../../steps/trash-change.js';
import type { MoveStep, OrderStep } from '../../steps/tree-steps.js';
import { planDelete } from '../pages/trash.js';
import type { Convergence } from './convergence.js';

/** Gets the pages to their places by the shortest way: each goes straight there, as soon as its place is free. */
export class Arrangement {
  private readonly wanted: Overlay;
  /** The pages that are not yet where they belong. */
  private readonly pending = new Set<OverlayPage>();
  /** The topmost of the pages that go to the trash. */
  private readonly doomed = new Set<OverlayPage>();
  private readonly parked = new Set<OverlayPage>();

  constructor(
    private readonly work: Convergence,
    private readonly restores: Map<string, RestoreStep>,
  ) {
    this.wanted = work.wanted;
  }

  private get now(): Overlay {
    return this.work.now.backend;
  }

  /** Finds what is to do, and does the part that no visitor notices. */
  async prepare(): Promise<void> {
    const { tree, restored } = this.wanted;
    const survivors = [...tree.touched].filter((page) => page.isInTree && page !== tree.home);
    for (const [path, top] of restored)
      if (survivors.some(({ origin }) => `${origin}/`.startsWith(`${path}/`))) this.pending.add(top);
    for (const page of tree.touched) {
      const isCarried = page.formerParent ? !page.formerParent.isInTree : !this.pending.has(page);
      if (page.origin && !page.isInTree && !isCarried) this.doomed.add(page);
    }
    for (const row of await this.inTreeOrder(survivors))
      if (!(await this.isPlaced(row))) this.pending.add(row);
    for (const page of this.pending) if (!page.origin) await this.advance(page);
    // What only a parent hides must be gone before that parent is published.
    for (const page of this.doomed) if (!(await this.work.rowOf(page))?.live) await this.tryDeletion(page);
  }

  async arrange(): Promise<void> {
    while (this.pending.size > 0) {
      let hasMoved = false;
      // The deepest first, so that none passes through a place from which visitors would reach it.
      const order = [...this.pending].sort((a, b) => this.depthOf(b) - this.depthOf(a));
      for (const page of order) hasMoved = (await this.advance(page)) || hasMoved;
      if (!hasMoved) await this.makeWay();
    }
  }

  async finish(): Promise<void> {
    for (const page of [...this.doomed].sort((a, b) => this.depthOf(b) - this.depthOf(a)))
      await this.tryDeletion(page);
    const parents = [...this.wanted.tree.touched].flatMap((page) => [page, page.parent]);
    for (const parent of new Set(parents)) {
      if (!parent?.isInTree || !(parent.order ?? parent.arrived.size > 0)) continue;
      const { url } = this.work.counterpart(parent)!;
      const before = await childNames(this.now, url, RECENT);
      const children = (await this.wanted.tree.children(parent)).flatMap(
        (page) => this.work.counterpart(page) ?? [],
      );
      const names = await Promise.all(children.map((page) => this.now.tree.nameOf(page)));
      const present = new Set(before);
      const after = [...new Set([...names.filter((name) => present.has(name)), ...before])];
      if (before.join('/') !== after.join('/'))
        await this.work.add({ kind: 'page-order', parent: url, before, after } satisfies OrderStep as Step);
    }
  }

  private async inTreeOrder(pages: OverlayPage[]): Promise<OverlayPage[]> {
    const ranks = new Map<OverlayPage, number>();
    for (const parent of new Set(pages.flatMap((page) => (page.name && page.parent) || [])))
      for (const [rank, child] of (await this.wanted.tree.children(parent)).entries()) ranks.set(child, rank);
    const depth = ({ url }: OverlayPage): number => url.split('/').length;
    return pages.toSorted((a, b) => depth(a) - depth(b) || (ranks.get(a) ?? 0) - (ranks.get(b) ?? 0));
  }

  private depthOf(page: OverlayPage): number {
    return this.work.counterpart(page)?.url.split('/').length ?? 0;
  }

  private async isPlaced(page: OverlayPage): Promise<boolean> {
    const current = this.work.counterpart(page);
    if (page.name === undefined || (current && !page.isInTree)) return true;
    if (!current || current.parent !== this.work.counterpart(page.parent!)) return false;
    const name = await this.now.tree.nameOf(current);
    return name === page.name || name === storableName(this.now, page.name);
  }

  private async isFree(parent: OverlayPage, name: string, own?: OverlayPage): Promise<boolean> {
    const isOwn = own?.parent === parent && own.segment === name;
    return isOwn || !(await this.now.isTaken(parent, name));
  }

  /** Takes the next step for one page, if nothing is in its way. */
  private async advance(page: OverlayPage): Promise<boolean> {
    const step = async (): Promise<boolean> => {
      const current = this.work.counterpart(page);
      if (!current && page.origin) return this.restore(page);
      const parent = this.work.counterpart(page.parent!);
      if (!parent) return false;
      if (current) return !parent.isWithin(current) && this.relocate(page, current, parent);
      return (await this.isFree(parent, page.name!)) && (await this.work.create(page, parent), true);
    };
    const hasAdvanced = (await this.isPlaced(page)) || (await step());
    if (await this.isPlaced(page)) this.pending.delete(page);
    return hasAdvanced;
  }

  private async restore(page: OverlayPage): Promise<boolean> {
    const staged = this.restores.get(page.origin!);
    const parent = page.isInTree ? this.work.counterpart(page.parent!) : this.now.tree.home;
    if (!staged || !parent) return false;
    const name = freeName(staged.position.name, await this.now.takenNames(parent.url, RECENT));
    // A page that has to come back under a spare name waits for its own as long as others are on their way.
    if (name !== staged.position.name && name !== page.name && !this.parked.has(page)) return false;
    if (page.isInTree) await this.work.open(page.parent!);
    const position = { parent: parent.url, name, next: null };
    const { kind, trashPath, url, title, below, lineage, open, live, revision, modified } = staged;
    const step = { kind, trashPath, url, title, below, lineage, open, live, revision, modified, position };
    await this.work.add(placedAt(step, urlAt(parent.url, name, await this.now.version())));
    // On a live site it may have come back under another name, which only a publish changes.
    const isKnown = page.isInTree && (await this.now.documentOf(this.work.counterpart(page)!));
    if (!this.now.can.restoreInPlace && (!isKnown || isKnown.draft)) this.pending.delete(page);
    return true;
  }

  private async relocate(page: OverlayPage, current: OverlayPage, parent: OverlayPage): Promise<boolean> {
    const name = page.name!;
    if (current.parent === parent)
      return (await this.isFree(parent, name, current)) && this.rename(page, name);
    // A published page gets a new name by a step of its own, which writes its slug too.
    const takesName = this.now.can.restoreInPlace && !(await this.work.versionsOf(page)).published;
    const arrival = takesName ? name : storableName(this.now, await this.now.tree.nameOf(current));
    if (!(await this.isFree(parent, arrival)))
      return (
        arrival !== name &&
        (await this.isFree(parent, name)) &&
        (await this.isFree(current.parent!, name)) &&
        this.rename(page, name)
      );
    await this.work.open(page.parent!);
    await this.move(current, parent, arrival, null);
    return true;
  }

  private async move(
    page: OverlayPage,
    parent: OverlayPage,
    name: string,
    next: string | null,
  ): Promise<void> {
    const { url } = page;
    const { fields } = (await this.now.read(url))!;
    const step: MoveStep = {
      kind: 'page-move',
      url,
      title: textOf(fields['title']),
      created: textOf(fields[':created']) || undefined,
      from: await positionOf(this.now, url),
      to: { parent: parent.url, name, next },
      movesTo: urlAt(parent.url, name, await this.now.version()),
    };
    await this.work.add(step);
  }

  private async rename(page: OverlayPage, name: string): Promise<true> {
    const current = this.work.counterpart(page)!;
    const isFinal = page.isInTree && name === page.name;
    const { draft, published } = await (isFinal
      ? this.work.wantedVersions(page)
      : this.work.versionsOf(page));
    const known = readable(published);
    const isPublishable =
      known &&
      (this.now.can.unpublish || (await this.work.versionsOf(page)).published !== undefined || isFinal);
    if (isPublishable) {
      const after: Versions = { draft, published: { ...known, slug: name } };
      await this.work.write(page, after, urlAt(current.parent!.url, name, await this.now.version()));
    } else if (this.now.can.restoreInPlace) {
      await this.move(current, current.parent!, name, (await positionOf(this.now, current.url)).next);
    } else {
      throw new ToolError(
        'CONFLICT',
        `${current.url} has to be renamed on the way, which a live site does only by publishing it, and a draft is waiting. Publish or discard that draft, or leave the name ${lastSegment(current.url)} to that page.`,
      );
    }
    return true;
  }

  /** Deletes a page unless it still holds one that stays. */
  private async tryDeletion(page: OverlayPage): Promise<boolean> {
    const current = this.work.counterpart(page);
    const holds = [...this.pending].some(
      (other) => current && this.work.counterpart(other)?.isWithin(current),
    );
    if (holds || (!current && this.pending.size > 0 && !page.siteUrl)) return false;
    this.doomed.delete(page);
    if (!current || !(await this.now.summary(current.url, RECENT))) return false;
    const { steps } = await planDelete({ url: current.url as PageUrl }, this.work.now);
    await this.work.add(steps[0]!);
    return true;
  }

  /** When pages wait for each other's places, one that goes anyway goes now, or one steps aside under a spare name. */
  private async makeWay(): Promise<void> {
    const names = new Set<string>();
    for (const page of this.pending)
      names.add(page.name ?? '').add(this.work.counterpart(page)?.segment ?? '');
    const inTheWay = [...this.doomed].filter((page) =>
      names.has(this.work.counterpart(page)?.segment ?? '/'),
    );
    for (const page of inTheWay) if (await this.tryDeletion(page)) return;
    const waiting = [...this.pending].find(
      (page) =>
        this.restores.has(page.origin ?? '') && !this.work.counterpart(page) && !this.parked.has(page),
    );
    if (waiting) return void this.parked.add(waiting);
    const candidates = [...this.pending, ...inTheWay].filter(
      (page) => !this.parked.has(page) && this.work.counterpart(page),
    );
    const canBePublished = await Promise.all(
      candidates.map(async (page) => !(await this.work.versionsOf(page)).draft),
    );
    const page = candidates[canBePublished.indexOf(true)] ?? candidates[0];
    if (!page) {
      const urls = [...this.pending].map(({ url }) => url).join(', ');
      throw new ToolError(
        'CONFLICT',
        `No order of moves gets ${urls} into place: a name on the way is taken or reserved. Choose other slugs in the stage.`,
      );
    }
    this.parked.add(page);
    const current = this.work.counterpart(page)!;
    const homes = [current.parent!, this.work.counterpart(page.parent!) ?? current.parent!];
    const taken = await Promise.all(homes.map(({ url }) => this.now.takenNames(url, RECENT)));
    await this.rename(
      page,
      freeName(`${storableName(this.now, current.segment)}-moving`, [...taken.flat(), ...names]),
    );
  }
}
