import type { StepKind, StepRun } from '../../changes/plan.js';
import type { AutomadSite } from './site.js';
import { type Fields, type PageUrl, readable, revisionOf } from '../model/document.js';
import { lastSegment, parentUrl } from '../model/page-urls.js';
import type { PageSummary, SiteStore } from '../backend/backend.js';
import { freeName } from '../model/slug.js';
import { orderFor, type Position, positionOf, putInPosition } from './sibling-order.js';

interface TrashedSubtree {
  url: PageUrl;
  title: string;
  position: Position;
  /** The page's revision and the URLs below it, where they are known. */
  revision?: string;
  below?: PageUrl[];
}

export interface TrashStep extends TrashedSubtree {
  kind: 'page-trash';
  /** Found out when the step runs. */
  trashPath?: string;
}

export interface RestoreStep extends TrashedSubtree {
  kind: 'page-restore';
  /** The page's draft, while it is off the site so that the published version can be renamed. */
  liftedDraft?: Fields;
  trashPath: string;
}

/** The URLs of all pages below one, in tree order. */
export async function descendants(store: SiteStore, url: PageUrl): Promise<PageUrl[]> {
  const urls: PageUrl[] = [];
  for (const child of await store.children(url, { recent: true }))
    urls.push(child.url, ...(await descendants(store, child.url)));
  return urls;
}

async function isInTrash(store: SiteStore, { trashPath, title }: TrashStep | RestoreStep): Promise<boolean> {
  return (await store.listTrash()).some((page) => page.path === trashPath && page.title === title);
}

export function trashStepKind(site: AutomadSite): StepKind<TrashStep> {
  return {
    async apply(step, { remember }) {
      const inTrash = (await site.store.listTrash()).map((page) => lastSegment(page.path));
      const position = await positionOf(site.store, step.url);
      const trashPath = `/.trash/${freeName(position.name, inTrash)}`;
      const located = { ...step, trashPath, position };
      remember(located);
      await site.store.trashPage(step.url);
      return located;
    },
    async inspect(step) {
      const page = (await site.store.summary(step.url)) && (await site.store.read(step.url));
      if (!page) return (await isInTrash(site.store, step)) ? 'after' : 'changed';
      const sameChildren =
        !step.below || step.below.join() === (await descendants(site.store, step.url)).join();
      return sameChildren && (step.revision ?? revisionOf(page)) === revisionOf(page) ? 'before' : 'changed';
    },
    invert: (step): RestoreStep => ({ ...step, kind: 'page-restore', trashPath: step.trashPath ?? '' }),
    subject: (step) => step.url,
    shiftsOthers: () => true,
    diff: ({ url, title, below = [] }) =>
      ['move to the trash:', `-${url} (${title})`, ...below.map((child) => `-${child}`), ''].join('\n'),
  };
}

export function restoreStepKind(site: AutomadSite): StepKind<RestoreStep> {
  /** Where a live site has put the page on its way: under its name in the trash, at the top or under its parent. */
  async function findStray({
    trashPath,
    title,
    position,
    liftedDraft,
  }: RestoreStep): Promise<PageSummary | undefined> {
    const name = new RegExp(`^${lastSegment(trashPath)}(-\\d+)*$`);
    return (await site.store.listPages()).findLast(
      (page) =>
        ['/', position.parent].includes(parentUrl(page.url)) &&
        (page.title === title || (liftedDraft && parentUrl(page.url) === position.parent)) &&
        name.test(lastSegment(page.path)),
    );
  }

  /** A live site renames a page only by publishing it, and shows the version to publish only without its draft. */
  async function rename(url: PageUrl, step: RestoreStep, run: StepRun<RestoreStep>): Promise<PageUrl> {
    const { store } = site;
    const { name } = step.position;
    let page = await store.read(url);
    const draft = page?.draft ?? step.liftedDraft;
    if (page?.published === 'unreadable') {
      run.remember({ ...step, liftedDraft: draft });
      await store.write(url, page, { published: 'unreadable' });
      page = await store.read(url);
    }
    if (!page) return url;
    const published = readable(page.published);
    return (await store.write(
      url,
      page,
      { draft, published: published && { ...published, slug: name } },
      name,
    )) as PageUrl;
  }

  return {
    async apply(step, run) {
      const { store } = site;
      const { parent } = step.position;
      const stray =
        run.resuming && !(await isInTrash(store, step))
          ? ((await store.summary(step.url)) ?? (await findStray(step)))
          : undefined;
      let url = stray?.url ?? (await store.restorePage(step.trashPath, step.position));
      if (parentUrl(url) !== parent) url = await store.movePage(url, parent);
      if (url !== step.url || step.liftedDraft) url = await rename(url, step, run);
      const position = url === step.url ? step.position : { ...step.position, name: lastSegment(url) };
      await putInPosition(store, position);
      const below = step.below?.map((child) => (url + child.slice(step.url.length)) as PageUrl);
      return url === step.url ? step : { ...step, url, position, below, revision: undefined };
    },
    async inspect(step) {
      const occupant = await site.store.summary(step.url);
      if (await isInTrash(site.store, step)) {
        return !occupant && (await site.store.summary(step.position.parent, { recent: true }))
          ? 'before'
          : 'changed';
      }
      if (step.liftedDraft && occupant?.state === 'published') return 'partial';
      if (occupant?.title === step.title)
        return (await orderFor(site.store, step.position)) ? 'partial' : 'after';
      return !occupant && (await findStray(step)) ? 'partial' : 'changed';
    },
    invert: ({ liftedDraft: _draft, ...step }): TrashStep => ({
      ...step,
      kind: 'page-trash',
      trashPath: undefined,
    }),
    subject: (step) => step.url,
    shiftsOthers: () => true,
    diff: ({ url, title, below = [] }) =>
      ['restore from the trash:', `+${url} (${title})`, ...below.map((child) => `+${child}`), ''].join('\n'),
  };
}
