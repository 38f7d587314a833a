import type { Difference } from '../../changes/diff.js';
import type { StepRun } from '../../changes/plan.js';
import { ToolError } from '../../common/errors.js';
import type { Backend } from '../backend/backend.js';
import type { TrashedPage } from '../backend/documents.js';
import {
  type Document,
  type Fields,
  HIDDEN,
  hidesPublished,
  isOpen,
  mapVersions,
  type PageUrl,
  readable,
  revisionOf,
  textOf,
} from '../model/document.js';
import type { PageSummary } from '../model/page-summary.js';
import { lastSegment, parentUrl, urlAt } from '../model/page-urls.js';
import { freeName, slugOf } from '../model/slug.js';
import { becomesPublic, isReachable, namedPages } from './exposure.js';
import { lostFolderName } from './move-consequences.js';
import { movePage, publishRenamed } from './relocate.js';
import type { ShieldingStep } from './shields.js';
import { orderFor, type Position, positionOf, putInPosition } from './sibling-order.js';
import type { SiteStepKind } from './site-step.js';
import type { AutomadSite } from './site.js';
import { readBack, TakenBack } from './verification.js';

interface TrashedSubtree {
  url: PageUrl;
  title: string;
  position: Position;
  /** The page's revision and the URLs below it, where they are known. */
  revision?: string;
  below?: PageUrl[];
  /** Its time stamp, which is all that a live site's trash tells besides the title. */
  modified?: string;
  /** Whether it was public itself when it was deleted, and whether visitors reached it. */
  open?: boolean;
  live?: boolean;
}

export interface TrashStep extends TrashedSubtree {
  kind: 'page-trash';
  /** Found out when the step runs. */
  trashPath?: string;
}

export interface RestoreStep extends TrashedSubtree, ShieldingStep {
  kind: 'page-restore';
  /** The page's draft, while it is off the site so that the published version can be renamed. */
  liftedDraft?: Fields;
  trashPath: string;
}

/** The URLs of all pages below one, in tree order. */
export async function descendants(backend: Backend, url: PageUrl): Promise<PageUrl[]> {
  const urls: PageUrl[] = [];
  for (const child of await backend.children(url, { recent: true }))
    urls.push(child.url, ...(await descendants(backend, child.url)));
  return urls;
}

/** A page keeps its content in the trash, but a folder that was renamed there gives it another slug. */
function hasRevision(document: Document, { revision, position }: TrashedSubtree): boolean {
  const named = mapVersions(document, (fields) => ({ ...fields, slug: position.name })) ?? document;
  return revision === undefined || [document, named].map(revisionOf).includes(revision);
}

/** Whether an entry of the trash is the page that a step deleted, and not a later one of that name. */
export function isEntryOf(entry: TrashedPage, step: TrashStep | RestoreStep): boolean {
  if (entry.path !== step.trashPath || entry.title !== step.title) return false;
  if (entry.document) return hasRevision(entry.document, step);
  return !step.modified || entry.lastModified === step.modified;
}

/** The deletions that the journal knows, newest first. */
export function* deletions({ writes: { journal } }: AutomadSite): Generator<TrashStep> {
  for (const change of journal.newestFirst()) {
    if (change.action !== 'pages.delete' && !change.undoes) continue;
    yield* journal.doneSteps(change).filter((step): step is TrashStep => step.kind === 'page-trash');
  }
}

async function isInTrash(site: AutomadSite, step: TrashStep | RestoreStep): Promise<boolean> {
  const entry = (await site.backend.listTrash()).find((page) => isEntryOf(page, step));
  if (!entry || step.kind === 'page-trash' || !step.revision) return entry !== undefined;
  // Two pages can share a title and a second, or all their content but that of their children.
  for (const { trashPath, revision, below } of deletions(site))
    if (trashPath === step.trashPath)
      return revision === step.revision && below?.length === step.below?.length;
  return true;
}

function subtreeDiff(what: string, sign: string, { url, title, below = [] }: TrashedSubtree): Difference[] {
  return [`${what}:`, `${sign}${url} (${title})`, ...below.map((child) => sign + child)].map((event) => ({
    event,
  }));
}

function restoredAt(step: RestoreStep, url: PageUrl): RestoreStep {
  return { ...step, url, below: step.below?.map((child) => (url + child.slice(step.url.length)) as PageUrl) };
}

export function trashStepKind(site: AutomadSite): SiteStepKind<TrashStep> {
  return {
    async apply(step, { remember }) {
      const inTrash = (await site.backend.listTrash()).map((page) => lastSegment(page.path));
      const position = await positionOf(site.backend, step.url);
      const trashPath = `/.trash/${freeName(slugOf(position.name), inTrash)}`;
      const located = { ...step, trashPath, position };
      remember(located);
      await site.backend.trashPage(step.url);
      return located;
    },
    async inspect(step) {
      const page = (await site.backend.summary(step.url)) && (await site.backend.read(step.url));
      if (!page) return (await isInTrash(site, step)) ? 'after' : 'changed';
      const sameChildren =
        !step.below || step.below.join() === (await descendants(site.backend, step.url)).join();
      return sameChildren && (step.revision ?? revisionOf(page)) === revisionOf(page) ? 'before' : 'changed';
    },
    invert: (step): RestoreStep => ({ ...step, kind: 'page-restore', trashPath: step.trashPath ?? '' }),
    subject: (step) => step.url,
    async rehearse(planned) {
      const { backend } = site;
      const { url } = planned;
      const [summary, page] = [await backend.summary(url, { recent: true }), await backend.read(url)];
      if (!summary || !page) throw new ToolError('NOT_FOUND', `No page at ${url}.`);
      const below = await descendants(backend, url);
      const modified = textOf(page.fields[':lastModified']) || undefined;
      const { title, open, live } = summary;
      return {
        step: {
          ...planned,
          title,
          revision: revisionOf(page),
          below,
          modified,
          open: isOpen(page) ?? open,
          live,
        },
        consequences: [
          { asks: `${namedPages([url, ...below])} ${below.length > 0 ? 'go' : 'goes'} to the trash.` },
          lostFolderName(backend, summary.path),
        ],
      };
    },
    diff: (step) => subtreeDiff('move to the trash', '-', step),
  };
}

export function restoreStepKind(site: AutomadSite): SiteStepKind<RestoreStep> {
  /** Where a live site has put the page on its way: under its name in the trash, at the top or under its parent. */
  async function findStray({
    trashPath,
    title,
    position,
    liftedDraft,
  }: RestoreStep): Promise<PageSummary | undefined> {
    const name = new RegExp(`^${lastSegment(trashPath)}(-\\d+)*$`);
    return (await site.backend.listPages()).findLast(
      (page) =>
        ['/', position.parent].includes(parentUrl(page.url)) &&
        (page.title === title || (liftedDraft && parentUrl(page.url) === position.parent)) &&
        name.test(lastSegment(page.path)),
    );
  }

  /** A live site renames a page only by publishing it, and shows the version to publish only without its draft. */
  async function rename(url: PageUrl, step: RestoreStep, run: StepRun<RestoreStep>): Promise<PageUrl> {
    const { backend } = site;
    const { name } = step.position;
    let page = await backend.read(url);
    const draft = page?.draft ?? step.liftedDraft;
    const isHidden = page !== undefined && hidesPublished(page);
    const lifting = isHidden ? { ...step, liftedDraft: draft } : step;
    if (page && isHidden) {
      run.remember(lifting);
      await backend.write(url, page, { published: HIDDEN });
      page = await backend.read(url);
    }
    if (!page) return url;
    const published = readable(page.published);
    const to = { draft, published: published && { ...published, slug: name } };
    return publishRenamed(site, { ref: url, from: page, to, name }, lifting, run);
  }

  /** Only out of the trash does a live site show a page's content. */
  async function takeOut(step: RestoreStep): Promise<PageUrl> {
    const url = await site.backend.restorePage(step.trashPath, step.position);
    const page = await site.backend.read(url);
    if (!page || hasRevision(page, step)) return url;
    await site.backend.trashPage(url);
    throw new TakenBack(
      'CONFLICT',
      `The trash holds another page as ${step.trashPath} now, so it stays there. Restore it by its path.`,
    );
  }

  return {
    async apply(step, run) {
      const { backend } = site;
      const { parent } = step.position;
      const stray =
        run.resuming && !(await isInTrash(site, step))
          ? ((await backend.summary(step.url)) ?? (await findStray(step)))
          : undefined;
      let url = stray?.url ?? (await takeOut(step));
      if (parentUrl(url) !== parent)
        url = await movePage(site, url, { parent, name: lastSegment(step.trashPath) }, step, run);
      if (url !== step.url || step.liftedDraft) url = await rename(url, step, run);
      const position = url === step.url ? step.position : { ...step.position, name: lastSegment(url) };
      await putInPosition(backend, position);
      // An undo of this step knows the page by what it holds now.
      const [page, below] = await readBack(Promise.all([backend.read(url), descendants(backend, url)]));
      return { ...step, url, position, below, revision: page && revisionOf(page) };
    },
    async inspect(step) {
      const occupant = await site.backend.summary(step.url);
      if (await isInTrash(site, step)) {
        return !occupant && (await site.backend.summary(step.position.parent, { recent: true }))
          ? 'before'
          : 'changed';
      }
      if (step.liftedDraft && occupant?.state === 'published') return 'partial';
      const page = occupant?.title === step.title ? await site.backend.read(step.url) : undefined;
      if (page && hasRevision(page, step))
        return (await orderFor(site.backend, step.position)) ? 'partial' : 'after';
      return !occupant && (await findStray(step)) ? 'partial' : 'changed';
    },
    invert: ({ liftedDraft: _draft, ...step }): TrashStep => ({
      ...step,
      kind: 'page-trash',
      trashPath: undefined,
    }),
    subject: (step) => step.url,
    async rehearse(planned) {
      const { url, open, live, position } = planned;
      const step = restoredAt(planned, urlAt(position.parent, position.name, await site.backend.version()));
      if (open === false || live === true || !(await isReachable(site, url))) return { step };
      if (open) return { step, consequences: [becomesPublic([step.url, ...(step.below ?? [])])] };
      return {
        step,
        consequences: [
          {
            asks: `It is not known whether ${url} was public. Unless it is private itself, visitors get it.`,
          },
        ],
      };
    },
    diff: (step) => subtreeDiff('restore from the trash', '+', step),
  };
}
