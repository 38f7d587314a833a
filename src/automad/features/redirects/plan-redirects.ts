import { RECENT } from '../../backend/documents.js';
import type { PageUrl } from '../../model/document.js';
import { extensionOf } from '../../model/media-files.js';
import { ancestorsOf, lastSegment, PAGE_FILES, parentUrl, segmentOf } from '../../model/page-urls.js';
import { endOfChain, pageOfTarget } from '../../model/redirects.js';
import { LONGEST_NAME } from '../../model/slug.js';
import { storableName } from '../../steps/move-consequences.js';
import type { AutomadSite } from '../../steps/site.js';
import type { CreateStep } from '../../steps/tree-steps.js';

export interface Redirect {
  /** An address from the site's root. */
  from: string;
  to: string;
}

export interface RedirectPlan {
  /** Parents come before their children. */
  steps: CreateStep[];
  /** What the steps bring about, without the addresses that are only made to hold others. */
  made: Redirect[];
  /** No page can have these addresses, so only the web server can redirect them. */
  unserved: Redirect[];
  /** These get no redirect of any kind. */
  skipped: (Redirect & { why: string })[];
}

function redirectStep(url: PageUrl, to: string, look: { template: string; theme?: string }): CreateStep {
  const name = lastSegment(url);
  // The target's title would tell of a page that may be private later.
  const published = { title: `${name} →`, slug: name, ...look, hidden: true, url: to };
  return { kind: 'page-create', place: { parent: parentUrl(url), name }, versions: { published } };
}

/**
 * The hidden pages that lead old addresses straight to their targets, on a site that has those targets already.
 * It changes no page that is there. Of two wishes for one address, the first counts.
 */
export async function planRedirects({ backend }: AutomadSite, wanted: Redirect[]): Promise<RedirectPlan> {
  const plan: RedirectPlan = { steps: [], made: [], unserved: [], skipped: [] };
  if (wanted.length === 0) return plan;
  const pages = new Map((await backend.listPages()).map((page) => [page.url as string, page]));
  const { fileTypes } = await backend.addresses();
  const wishes = new Map<string, string>();
  for (const { from, to } of wanted) {
    const address = from.includes('?') ? from : (pageOfTarget(from) ?? from);
    if (!wishes.has(address)) wishes.set(address, to);
  }
  const endOf = (target: string): string | undefined =>
    endOfChain(target, (url) => (pages.has(url) ? pages.get(url)!.redirect : wishes.get(url)));
  const isFile = (path: string): boolean => [...fileTypes, 'php'].includes(extensionOf(path));

  const takenBelow = new Map<PageUrl, Set<string>>();
  async function canBePage(url: PageUrl): Promise<boolean> {
    const [parent, name] = [parentUrl(url), lastSegment(url)];
    if (name.length > LONGEST_NAME || segmentOf(name) !== name || storableName(backend, name) !== name)
      return false;
    if (!takenBelow.has(parent))
      takenBelow.set(
        parent,
        new Set(pages.has(parent) ? await backend.takenNames(parent, RECENT) : PAGE_FILES),
      );
    return !takenBelow.get(parent)!.has(name) && !name.startsWith('.') && !isFile(name);
  }
  async function canBeServed(from: string): Promise<boolean> {
    if (pageOfTarget(from) !== from || from.includes('//')) return false;
    for (const url of [...ancestorsOf(from), from as PageUrl])
      if (!(pages.get(url)?.live ?? (await canBePage(url)))) return false;
    return true;
  }

  for (const [from, target] of wishes) {
    const to = endOf(target);
    const url = to && pageOfTarget(to);
    const skip = (why: string): unknown => plan.skipped.push({ from, to: target, why });
    if (pages.has(from)) {
      if (endOf(from) !== to) skip('Another page has this address.');
    } else if (!to) skip('It would be a loop.');
    else if (url && !isFile(url) && !pages.get(url)?.live) skip(`Visitors cannot reach ${url}.`);
    else ((await canBeServed(from)) ? plan.made : plan.unserved).push({ from, to });
  }

  const targets = new Map(plan.made.map(({ from, to }) => [from, to]));
  const { theme: usual } = await backend.facts(RECENT);
  const { template = '', theme } = pages.get('/') ?? {};
  const look = { template, ...(theme && theme !== usual && { theme }) };
  const planned = new Set<string>();
  for (const { from, to } of plan.made) {
    // Automad has no page without a parent, so /2020 and /2020/05 lead to the section of /2020/05/post.
    const section = parentUrl(pageOfTarget(to) ?? '/');
    const fallback = (pages.get(section)?.live && endOf(section)) || '/';
    for (const url of [...ancestorsOf(from), from as PageUrl]) {
      if (pages.has(url) || planned.has(url)) continue;
      planned.add(url);
      plan.steps.push(redirectStep(url, targets.get(url) ?? fallback, look));
    }
  }
  return plan;
}
