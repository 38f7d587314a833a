import type { Plan, Planning, Step } from '../../../changes/plan.js';
import { firstFew } from '../../../common/paging.js';
import type { PageUrl } from '../../model/document.js';
import { isWithin, type PageMove, relocated, relocationOf } from '../../model/moves.js';
import type { PageSummary } from '../../model/page-summary.js';
import { ancestorsOf, isBelow, lastSegment, parentUrl } from '../../model/page-urls.js';
import { pageOfTarget, redirectsAmong } from '../../model/redirects.js';
import { deletions, movesSince } from '../../steps/deletions.js';
import type { RelocatingStep } from '../../steps/link-steps.js';
import { pageUrl } from '../../steps/open-document.js';
import { SiteRehearsal } from '../../steps/rehearsal.js';
import type { ShowableStep } from '../../steps/show-step.js';
import type { AutomadSite } from '../../steps/site.js';
import type { RestoreStep, TrashStep } from '../../steps/trash-change.js';
import { createdUrl } from '../../steps/tree-steps.js';
import { planRedirects, type Redirect, type RedirectPlan } from './plan-redirects.js';
import { redirectsAt } from './redirect-pages.js';

const KEEP_IT = 'Pass redirect: true to lead the old URL to the new one.';

export interface RedirectFacts {
  redirects?: string[];
  not_redirected?: string[];
}

export function redirectFacts({ made, unserved, skipped }: RedirectPlan): RedirectFacts {
  return {
    redirects: firstFew(made.map(({ from, to }) => `${from} → ${to}`)),
    not_redirected: firstFew([
      ...unserved.map(
        ({ from }) => `${from}: No page can have this address. Only the web server can redirect it.`,
      ),
      ...skipped.map(({ from, why }) => `${from}: ${why}`),
    ]),
  };
}

/** The steps that trash these redirects. Each takes those below it along. */
export function redirectRemovals(pages: PageSummary[]): TrashStep[] {
  const urls = new Set(pages.map(({ url }) => url));
  return [...new Map(pages.map((page) => [page.url, page])).values()]
    .filter(({ url }) => !urls.has(parentUrl(url)))
    .map(({ url, title, path }) => ({
      kind: 'page-trash',
      url,
      title,
      position: { parent: parentUrl(url), name: lastSegment(path), next: null },
    }));
}

function afterMoves(target: string, moves: PageMove[]): string {
  const url = pageOfTarget(target);
  if (!url) return target;
  return (
    moves.reduce<string>((at, move) => relocated(at, relocationOf(move)), url) + target.replace(/^[^?#]*/, '')
  );
}

/** Where the public URLs of these pages should lead after a rehearsal's moves. The `removed` ones were redirects. */
export function formerAddresses(
  rehearsal: SiteRehearsal,
  pages: PageSummary[],
  removed: PageSummary[],
): Redirect[] {
  const moves = (rehearsal.steps as RelocatingStep[]).flatMap(({ moved }) => moved ?? []);
  const targets = new Map(removed.map(({ url, redirect }) => [url, redirect]));
  return pages.flatMap(({ url, live }) =>
    live ? { from: url, to: afterMoves(targets.get(url) ?? url, moves) } : [],
  );
}

/** The redirects that went to the trash with a page, for when it comes back. */
function redirectsDeletedWith(site: AutomadSite, { lineage, url }: RestoreStep): Redirect[] {
  const all = lineage ? [...deletions(site)] : [];
  const own = all.find((deletion) => deletion.lineage === lineage);
  if (!own) return [];
  const isStillThere = (from: string): boolean =>
    !movesSince(site, own).some(({ move }) => move && isWithin(from, move.from.url));
  return all
    .flatMap((other) =>
      other !== own && other.changeId === own.changeId ? (other.contents?.pages ?? []) : [],
    )
    .flatMap(({ url: from, redirect: to = '' }) =>
      isWithin(pageOfTarget(to) ?? '', own.url) && isStillThere(from)
        ? { from, to: url + to.slice(own.url.length) }
        : [],
    );
}

/** The redirects that lead only into a deleted page. One that holds others which still work has to stay. */
function orphansOf(redirects: PageSummary[], deleted: PageUrl): PageSummary[] {
  const outside = redirects.filter(({ url }) => !isWithin(url, deleted));
  const isDead = ({ redirect }: PageSummary): boolean => isWithin(pageOfTarget(redirect!) ?? '', deleted);
  const needed = new Set(outside.flatMap((page) => (isDead(page) ? [] : ancestorsOf(page.url))));
  return outside.filter((page) => isDead(page) && !needed.has(page.url));
}

interface RedirectArguments {
  url?: string;
  redirect?: boolean;
  items?: RedirectArguments[];
}

/** An item of a batch overrides what is said for all. */
function isKept(from: PageUrl, { url, redirect, items = [{ url }] }: RedirectArguments): boolean {
  return items.some(
    (item) => (item.redirect ?? redirect) && item.url !== undefined && pageUrl(item.url) === from,
  );
}

function movesOf(step: ShowableStep): { from: PageUrl; to: PageUrl }[] {
  if (step.kind === 'page-move') return [{ from: step.url, to: step.movesTo }];
  return step.kind === 'document' && step.movesTo ? [{ from: step.ref as PageUrl, to: step.movesTo }] : [];
}

function arrivalsOf(step: ShowableStep): PageUrl[] {
  if (step.kind === 'page-create') return [createdUrl(step)];
  return step.kind === 'page-restore' ? [step.url] : movesOf(step).map(({ to }) => to);
}

/**
 * A plan for pages, with what that means for redirects. One whose address a page takes gives way, one whose target is
 * deleted goes and comes back with it, and pages that move with `redirect` leave redirects at their old URLs.
 */
export async function withRedirects(
  site: AutomadSite,
  planning: Planning,
  plan: Plan,
  args: RedirectArguments,
): Promise<Plan> {
  // A planner that rehearses its own steps has seen to the redirects.
  if ('task' in plan || plan.foresight) return plan;
  const own = plan.steps as ShowableStep[];
  const moving = own.flatMap(movesOf).filter(({ from, to }) => from !== to);
  const kept = moving.flatMap(({ from }) => (isKept(from, args) ? from : []));
  const deleted = own.flatMap((step) => (step.kind === 'page-trash' ? step.url : []));
  const listing = kept.length + deleted.length > 0 ? await site.backend.listPages() : [];
  const redirects = redirectsAmong(listing);
  const displaced = (await Promise.all(own.flatMap(arrivalsOf).map((url) => redirectsAt(site, url)))).flat();
  // They are made anew where they are. Carried along, they would be at addresses that never existed.
  const staying = redirects.filter(({ url }) => kept.some((top) => isBelow(url, top)));
  const orphans = deleted.flatMap((url) => orphansOf(redirects, url));
  const returning = own.flatMap((step) =>
    step.kind === 'page-restore' ? redirectsDeletedWith(site, step) : [],
  );
  const caution =
    [plan.caution, kept.length < moving.length && KEEP_IT].filter(Boolean).join(' ') || undefined;
  if ([kept, displaced, orphans, returning].every(({ length }) => length === 0)) return { ...plan, caution };

  const rehearsal = new SiteRehearsal(site, planning, {});
  const first = redirectRemovals([...displaced, ...staying]);
  for (const step of [...first, ...own, ...redirectRemovals(orphans)]) await rehearsal.add(step);
  const leaving = listing.filter(({ url }) => kept.some((top) => isWithin(url, top)));
  const arrived = new Set<string>((await rehearsal.shown.backend.listPages()).map(({ url }) => url));
  const wanted = formerAddresses(rehearsal, [...displaced, ...leaving], [...displaced, ...staying]).filter(
    ({ from }) => !arrived.has(from),
  );
  const added = await planRedirects(rehearsal.shown, [...wanted, ...returning]);
  for (const step of added.steps) await rehearsal.add(step);

  const foresight = await rehearsal.result();
  const ownOf = (done: Step[]): Step[] => done.slice(first.length, first.length + own.length);
  const { summary, target, preview } = plan;
  // A batch becomes whole or nothing, since a redirect is wrong without its move.
  return {
    summary,
    target,
    caution,
    preview,
    steps: foresight.steps,
    foresight: { ...foresight, facts: { ...foresight.facts, ...redirectFacts(added) } },
    reply: (done, call) =>
      'replyPerStep' in plan ? plan.replyPerStep(ownOf(done)) : plan.reply(ownOf(done), call),
  };
}
