import type { AtomicPlan } from '../../../changes/plan.js';
import { ToolError } from '../../../common/errors.js';
import { didYouMean } from '../../../common/near-matches.js';
import { RECENT } from '../../backend/documents.js';
import { type PageUrl, textOf } from '../../model/document.js';
import { moveTo } from '../../model/moves.js';
import type { PageSummary } from '../../model/page-summary.js';
import { isBelow, lastSegment, parentUrl } from '../../model/page-urls.js';
import { onlyForwards } from '../../model/redirects.js';
import { noSuchPage, pageUrl } from '../../steps/open-document.js';
import { positionOf } from '../../steps/sibling-order.js';
import type { AutomadSite } from '../../steps/site.js';
import type { MoveStep, OrderStep } from '../../steps/tree-steps.js';
import type { Visibility } from '../../steps/visibility.js';
import { namesInTheWay, refuseRedirectAsParent } from '../redirects/redirect-pages.js';

export interface MoveArguments {
  url: string;
  target_url?: string;
  layout?: string[];
  position?: number;
}

/** A new order changes nothing of what visitors reach, so its reply does not tell. */
export interface MoveReply extends Partial<Visibility> {
  ok: true;
  url?: PageUrl;
}

/** The children's folder names in the wanted order. Those that `layout` leaves out keep theirs, at the end. */
function wantedOrder(
  children: PageSummary[],
  page: PageSummary,
  { layout, position }: MoveArguments,
): string[] {
  const nameOf = (entry: string): string => {
    const child = children.find(({ url, path }) => [url, path].map(lastSegment).includes(lastSegment(entry)));
    if (child) return lastSegment(child.path);
    const urls = children.map(({ url }) => url);
    throw new ToolError(
      'VALIDATION',
      `layout names ${entry}, which would not be a sibling.${didYouMean(entry, urls)}`,
    );
  };
  const order = [
    ...new Set([...(layout ?? []).map(nameOf), ...children.map((child) => lastSegment(child.path))]),
  ];
  const name = lastSegment(page.path);
  if (position === undefined) return order;
  const others = order.filter((other) => other !== name);
  const uncounted = new Set(children.filter(onlyForwards).map((child) => lastSegment(child.path)));
  const next = others.filter((other) => !uncounted.has(other))[position - 1];
  return others.toSpliced(next === undefined ? others.length : others.indexOf(next), 0, name);
}

function orderSteps(
  parent: PageUrl,
  children: PageSummary[],
  page: PageSummary,
  args: MoveArguments,
): OrderStep[] {
  const before = children.map((child) => lastSegment(child.path));
  const after = wantedOrder(children, page, args);
  return before.join() === after.join() ? [] : [{ kind: 'page-order', parent, before, after }];
}

export async function planMove(
  args: MoveArguments,
  site: AutomadSite,
): Promise<AtomicPlan<MoveStep | OrderStep, MoveReply>> {
  const { backend } = site;
  const url = pageUrl(args.url);
  if (url === '/') throw new ToolError('VALIDATION', 'The home page cannot be moved.');
  const [page, document] = await Promise.all([backend.summary(url), backend.read(url)]);
  if (!page) throw await noSuchPage(site, url);
  const parent = args.target_url === undefined ? parentUrl(url) : pageUrl(args.target_url);
  const target = await backend.summary(parent, RECENT);
  if (!target) throw await noSuchPage(site, parent);
  if (parent === url || isBelow(parent, url))
    throw new ToolError('VALIDATION', `${url} cannot move below itself. Choose another target_url.`);
  const siblings = await backend.children(parent, RECENT);

  if (parent === parentUrl(url)) {
    if (!args.layout && !args.position) {
      throw new ToolError(
        'VALIDATION',
        `${url} is under ${parent} already. Pass another target_url, or position or layout to reorder.`,
      );
    }
    return {
      summary: `Reorder the pages under ${parent}`,
      target: url,
      steps: orderSteps(parent, siblings, page, args),
      reply: () => ({ ok: true, url }),
    };
  }

  await refuseRedirectAsParent(site, parent);
  const move = moveTo(page, target, await backend.version());
  const name = lastSegment(move.to.path);
  const arrived = { ...page, path: move.to.path };
  const movesTo = move.to.url;
  if ((await namesInTheWay(site, { parent, name }, RECENT)).includes(name)) {
    throw new ToolError(
      'CONFLICT',
      `The name ${name} is taken or reserved under ${parent}. Update the slug of ${url} first, then move it.`,
    );
  }
  const from = await positionOf(backend, url);
  const step: MoveStep = {
    kind: 'page-move',
    url,
    title: page.title,
    created: textOf(document?.fields[':created']) || undefined,
    from,
    to: { parent, name, next: null },
    movesTo,
  };
  return {
    summary: `Move ${url} to ${movesTo}`,
    target: url,
    steps: [
      step,
      ...orderSteps(parent, [...siblings.filter((other) => other.url !== movesTo), arrived], arrived, args),
    ],
    async reply([done]): Promise<MoveReply> {
      const moved = await backend.summary(done?.kind === 'page-move' ? done.movesTo : movesTo, RECENT);
      const why = target.live ? undefined : `Visitors cannot reach ${parent}.`;
      return { ok: true, url: moved?.url, published: moved?.live, why };
    },
  };
}
