import type { AtomicPlan } from '../../../changes/plan.js';
import { ToolError } from '../../../common/errors.js';
import { didYouMean } from '../../../common/near-matches.js';
import { pageOf } from '../../../common/paging.js';
import type { TrashedPage } from '../../backend/documents.js';
import { plainTextOf } from '../../content/plain-text.js';
import { isOpen, type PageUrl, revisionOf } from '../../model/document.js';
import { lastSegment, parentUrl, urlAt } from '../../model/page-urls.js';
import { onlyForwards } from '../../model/redirects.js';
import { freeName } from '../../model/slug.js';
import { deletions, formerParent, originsOf } from '../../steps/deletions.js';
import { noSuchPage, openPage, pageUrl } from '../../steps/open-document.js';
import type { AutomadSite } from '../../steps/site.js';
import { descendants, type RestoreStep, type TrashStep } from '../../steps/trash-change.js';
import { keptNameNote } from '../../steps/way-back.js';
import { namesInTheWay } from '../redirects/redirect-pages.js';

export interface DeleteReply {
  ok: true;
  url: PageUrl;
  /** How many pages, with those below it. */
  trashed: number;
  trash_path?: string;
}

export async function planDelete(
  args: { url: string; expected_revision?: string },
  site: AutomadSite,
): Promise<AtomicPlan<TrashStep, DeleteReply>> {
  if (pageUrl(args.url) === '/') throw new ToolError('VALIDATION', 'The home page cannot be deleted.');
  const [page, summary] = await Promise.all([
    openPage(site, args.url, args.expected_revision),
    site.backend.summary(pageUrl(args.url)),
  ]);
  const url = page.ref;
  if (!summary) throw await noSuchPage(site, url);
  const below = await descendants(site.backend, url);
  const position = { parent: parentUrl(url), name: lastSegment(summary.path), next: null };
  return {
    summary:
      below.length > 0
        ? `Delete ${url} and the ${below.length > 1 ? `${below.length} pages` : 'page'} below it`
        : `Delete ${url}`,
    target: url,
    steps: [{ kind: 'page-trash', url, title: summary.title, revision: revisionOf(page), below, position }],
    reply: ([done]): DeleteReply => ({
      ok: true,
      url,
      trashed: below.length + 1,
      trash_path: done?.trashPath,
    }),
  };
}

export interface TrashRow extends Omit<TrashedPage, 'document' | 'below'> {
  was?: PageUrl;
}

export interface TrashList {
  total: number;
  pages: TrashRow[];
  next?: number;
}

export async function listTrash(
  args: { offset?: number; limit?: number },
  site: AutomadSite,
): Promise<TrashList> {
  const origin = originsOf(site);
  const rows = (await site.backend.listTrash()).map((page): TrashRow => ({
    path: page.path,
    title: plainTextOf(page.title),
    lastModified: page.lastModified,
    was: origin(page)?.url,
  }));
  const { total, items, next } = pageOf(
    rows.sort((a, b) => a.path.localeCompare(b.path)),
    args.offset,
    args.limit,
  );
  return { total, pages: items, next };
}

export interface RestoreReply {
  ok: true;
  url?: PageUrl;
  published?: boolean;
  note?: string;
}

/** Of the entries that were at one URL, the page that went last. A redirect counts only where there is no page. */
function lastDeletedAt(site: AutomadSite, trash: TrashedPage[], url: string): TrashedPage | undefined {
  const origin = originsOf(site);
  const entries = new Map(trash.flatMap((page) => (origin(page)?.url === url ? [[page.path, page]] : [])));
  const order = [...deletions(site)].filter((one) => one.url === url && entries.has(one.trashPath ?? ''));
  const last = order.find(({ contents }) => !contents?.pages.every(onlyForwards)) ?? order[0];
  return entries.get(last?.trashPath ?? '');
}

export async function planRestore(
  args: { url: string; target_url?: string },
  site: AutomadSite,
): Promise<AtomicPlan<RestoreStep, RestoreReply>> {
  // The home page's row brings a live site's list of pages along, in the same round trip.
  const [trash] = await Promise.all([site.backend.listTrash(), site.backend.summary('/')]);
  const origin = originsOf(site);
  const page = trash.find(({ path }) => path === args.url) ?? lastDeletedAt(site, trash, args.url);
  if (!page) {
    const hint =
      didYouMean(
        `/.trash/${lastSegment(args.url)}`,
        trash.map(({ path }) => path),
      ) || ' Use a path from trash_list.';
    throw new ToolError('NOT_FOUND', `${args.url} is not in the trash.${hint}`);
  }
  const deletion = origin(page);
  const former = deletion && { ...deletion.position, parent: formerParent(site, deletion) };
  const parent = args.target_url === undefined ? (former?.parent ?? '/') : pageUrl(args.target_url);
  if (!(await site.backend.summary(parent))) {
    if (args.target_url !== undefined) throw await noSuchPage(site, parent);
    throw new ToolError(
      'NOT_FOUND',
      `Its former parent ${parent} is gone. Restore that first, or pass target_url.`,
    );
  }
  const wanted = former?.name ?? lastSegment(page.path);
  const name = freeName(wanted, await namesInTheWay(site, { parent, name: wanted }, { recent: true }));
  const url = urlAt(parent, name, await site.backend.version());
  const position = { parent, name, next: former?.parent === parent ? former.next : null };
  const known = {
    below: (
      page.below?.map((child) => child.url.slice(page.path.length)) ??
      deletion?.below?.map((child) => child.slice(deletion.url.length))
    )?.map((path) => (url + path) as PageUrl),
    lineage: deletion?.lineage,
    open: (page.document && isOpen(page.document)) ?? deletion?.open,
    live: deletion?.live,
  };
  return {
    summary: `Restore ${url} from the trash`,
    target: url,
    steps: [{ kind: 'page-restore', trashPath: page.path, url, title: page.title, position, ...known }],
    async reply([done]): Promise<RestoreReply> {
      const restored = await site.backend.summary(done?.url ?? url, { recent: true });
      const note = done && done.url !== url && !deletion?.contents ? keptNameNote(done.url, url) : undefined;
      return { ok: true, url: restored?.url, published: restored?.live, note };
    },
  };
}
