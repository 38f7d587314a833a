import type { Planning, Step } from '../../../changes/plan.js';
import type { Foresight } from '../../../changes/rehearsal.js';
import { RECENT } from '../../backend/documents.js';
import type { Overlay } from '../../backend/overlay/overlay.js';
import type { OverlayPage } from '../../backend/overlay/tree.js';
import {
  currentFields,
  type DocumentRef,
  hidesPublished,
  isOpen,
  isPage,
  mayHidePublished,
  type PageUrl,
  readable,
  type Versions,
  versionsOf,
} from '../../model/document.js';
import type { PageSummary } from '../../model/page-summary.js';
import { childUrl } from '../../model/page-urls.js';
import type { DocumentStep } from '../../steps/document-rehearsal.js';
import { openDocument } from '../../steps/open-document.js';
import { SiteRehearsal } from '../../steps/rehearsal.js';
import type { OverlaidSite } from '../../steps/show-step.js';
import type { AutomadSite } from '../../steps/site.js';
import type { CreateStep } from '../../steps/tree-steps.js';
import { sameVersions } from './merge-versions.js';
import type { DocumentOwner } from './staged-pages.js';

/**
 * Leads a site to the state that an overlay shows, step by step on a rehearsal. Pages are named by their objects in
 * that overlay, since their URLs change on the way.
 */
export class Convergence {
  readonly wanted: Overlay;
  /** The site as the steps so far leave it. */
  readonly now: OverlaidSite;
  private readonly rehearsal: SiteRehearsal;
  private readonly created = new Map<OverlayPage, OverlayPage>();

  /** `edited` are the documents that get a step of their own in any case. */
  constructor(
    site: AutomadSite,
    private readonly goal: OverlaidSite,
    private readonly edited: Set<DocumentOwner>,
    readonly planning: Planning,
  ) {
    this.wanted = goal.backend;
    this.rehearsal = new SiteRehearsal(site, planning, {
      inOrder: true,
      isSuperseded: (follower) => this.isSuperseded(follower as DocumentStep),
    });
    this.now = this.rehearsal.shown;
  }

  add(step: Step): Promise<void> {
    return this.rehearsal.add(step);
  }

  result(): Promise<Foresight> {
    return this.rehearsal.result();
  }

  /** The same page on the rehearsal, if it is in the tree there. */
  counterpart(page: OverlayPage): OverlayPage | undefined {
    const found = page.origin ? this.now.backend.tree.from(page.origin) : this.created.get(page);
    return found?.isInTree ? found : undefined;
  }

  async rowOf(page: OverlayPage): Promise<PageSummary | undefined> {
    const current = this.counterpart(page);
    return current && this.now.backend.summary(current.url, RECENT);
  }

  async versionsOf(owner: DocumentOwner): Promise<Versions> {
    return versionsOf(await openDocument(this.now, this.refOf(owner)));
  }

  async wantedVersions(owner: DocumentOwner): Promise<Versions> {
    const wanted = typeof owner === 'string' ? this.wanted.siteWide.get(owner) : owner.document;
    const current = await this.versionsOf(owner);
    if (!wanted) return current;
    return { draft: wanted.draft, published: hidesPublished(wanted) ? current.published : wanted.published };
  }

  /** Creates a page as a draft. */
  async create(page: OverlayPage, parent: OverlayPage): Promise<void> {
    const wanted = page.document!;
    const name = page.name!;
    const published = readable(wanted.published);
    const draft = { ...(published ?? currentFields(wanted)), slug: name };
    const step: CreateStep = {
      kind: 'page-create',
      place: { parent: parent.url, name },
      versions: { draft },
      draftBy: published ? this.now.caller : this.draftOwner(page, wanted),
      ahead: published && true,
    };
    await this.add(step);
    this.created.set(page, this.now.backend.tree.at(childUrl(parent.url, name))!);
  }

  /** Gives a document these versions, unless it has them. */
  async write(owner: DocumentOwner, after: Versions, movesTo?: PageUrl): Promise<void> {
    const ref = this.refOf(owner);
    const document = await openDocument(this.now, ref);
    if (!movesTo && sameVersions(document, after)) return;
    const step: DocumentStep = {
      kind: 'document',
      ref,
      before: versionsOf(document),
      after,
      movesTo,
      mayHidePublished: mayHidePublished(document) || undefined,
      draftBy: this.draftOwner(owner, after),
      isNew: typeof owner !== 'string' && !owner.origin ? true : undefined,
    };
    await this.add(step);
  }

  /** Brings a document to its final state. */
  async converge(owner: DocumentOwner): Promise<void> {
    await this.write(owner, await this.wantedVersions(owner));
  }

  /** Publishes a page and those above it ahead of their turn, so that a page which moves below them stays in reach. */
  async open(page: OverlayPage): Promise<void> {
    if (page.parent) await this.open(page.parent);
    const current = this.counterpart(page);
    if (!current || current.segment !== page.segment || !page.document || !isOpen(page.document)) return;
    if (!(await this.rowOf(page))?.open) await this.converge(page);
  }

  private refOf(owner: DocumentOwner): DocumentRef {
    return typeof owner === 'string' ? owner : this.counterpart(owner)!.url;
  }

  private draftOwner(owner: DocumentOwner, { draft }: Versions): string | undefined {
    return draft && this.goal.ownDrafts.find(typeof owner === 'string' ? owner : owner.url, draft)?.by;
  }

  /** Links need not follow in a document that is written anyway. One that moves has to, or an undo would misread them. */
  private isSuperseded({ kind, ref, begunByAutomad, follows }: DocumentStep): boolean {
    if (kind !== 'document' || begunByAutomad || !follows?.length) return false;
    if (!isPage(ref)) return this.edited.has(ref);
    const { siteUrl } = this.now.backend.tree.at(ref) ?? {};
    const page = siteUrl === ref ? this.wanted.tree.from(siteUrl) : undefined;
    return page !== undefined && page.isInTree && page.url === ref && this.edited.has(page);
  }
}
