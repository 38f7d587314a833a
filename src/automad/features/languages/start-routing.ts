import type { Planning } from '../../../changes/plan.js';
import { ToolError } from '../../../common/errors.js';
import { RECENT } from '../../backend/documents.js';
import type { SiteAddresses } from '../../content/references/addresses.js';
import {
  contentOf,
  type Fields,
  hidesPublished,
  mapVersions,
  type PageUrl,
  sameContent,
  versionsOf,
  withSlug,
} from '../../model/document.js';
import { depthOf, lastSegment } from '../../model/page-urls.js';
import { redirectsAmong } from '../../model/redirects.js';
import type { DocumentStep } from '../../steps/document-rehearsal.js';
import { type OpenDocument, openDocument } from '../../steps/open-document.js';
import { suspects } from '../../steps/referrers.js';
import type { SiteRehearsal } from '../../steps/rehearsal.js';
import { childNames } from '../../steps/sibling-order.js';
import type { CreateStep, OrderStep } from '../../steps/tree-steps.js';
import { planSetConfig } from '../config/config-actions.js';
import { planMove } from '../pages/move-page.js';
import { planRedirects, type RedirectPlan } from '../redirects/plan-redirects.js';
import { formerAddresses, redirectRemovals } from '../redirects/with-redirects.js';
import { type Aim, aimed } from './aim.js';
import { homeOf } from './language.js';

export interface Routing {
  redirects: RedirectPlan;
  /** What happens, in a few lines. */
  events: string[];
}

/** Each version changes for itself, so that no draft is published. */
function stepFor(document: OpenDocument, change: (fields: Fields) => Fields): DocumentStep[] {
  const after = mapVersions(document, (fields) =>
    sameContent(change(fields), fields) ? fields : change(fields),
  );
  const { ref, draftBy } = document;
  return after ? [{ kind: 'document', ref, before: versionsOf(document), after, draftBy }] : [];
}

/** The anchor of a pattern that starts at the site's root, as in `^\/blog` and `^(\/blog|\/news)`. */
const FROM_THE_ROOT = /(?<!\[)\^(?=(?:\((?:\?:)?)*\\\/)/g;

/** With language routing, "/" is no page any more, and its children are the languages. */
function aimAt(home: PageUrl, site: SiteAddresses): Aim {
  return {
    site,
    origin: undefined,
    pageFor: (url) => (url === '/' ? home : undefined),
    patternFor: (pattern) => pattern.replace(FROM_THE_ROOT, `^\\${home}`),
  };
}

/** Puts a site of one language below that language's home page, keeps its old URLs, and turns the routing on. */
export async function startRouting(
  rehearsal: SiteRehearsal,
  home: PageUrl,
  planning: Planning,
): Promise<Routing> {
  const site = rehearsal.shown;
  const { backend } = site;
  const add = async (steps: { kind: string }[]): Promise<void> => {
    for (const step of steps) await rehearsal.add(step);
  };
  const [listing, root, addresses] = await Promise.all([
    backend.listPages(RECENT),
    openDocument(site, '/'),
    backend.addresses(),
  ]);
  if (hidesPublished(root))
    throw new ToolError(
      'CONFLICT',
      'The home page has a draft waiting, which hides what visitors get. Publish or discard it first.',
    );
  const redirects = redirectsAmong(listing);
  const staying = new Set(redirects.flatMap(({ url }) => (depthOf(url) === 1 ? url : [])));
  const moving = listing.filter(({ url }) => url !== '/' && !staying.has(homeOf(url)));
  const carried = redirects.filter(({ url }) => !staying.has(homeOf(url)));

  const aim = aimAt(home, addresses);
  const name = lastSegment(home);
  const anywhere = {
    ...aim,
    origin: listing[0],
    pageFor: () => undefined,
    patternFor: (pattern: string) => pattern,
  };
  const versions = withSlug(
    mapVersions(root, (fields) => aimed(contentOf(fields), anywhere))!,
    name,
  );
  const creation: CreateStep = {
    kind: 'page-create',
    place: { parent: '/', name },
    versions,
    draftBy: root.draftBy,
  };
  await add([creation, ...redirectRemovals(carried)]);
  const tops = moving.filter(({ url }) => depthOf(url) === 1);
  for (const [index, { url }] of tops.entries()) {
    await add((await planMove({ url, target_url: home }, site)).steps);
    planning.progress(index + 1, tops.length, 'Planning the moves');
  }
  for (const document of await suspects(site, planning))
    if (document.ref !== '/') await add(stepFor(document, (fields) => aimed(fields, aim)));
  // Automad would list it in every language, and in the feed.
  await add(stepFor(await openDocument(site, '/'), (fields) => ({ ...fields, hidden: true })));

  const planned = await planRedirects(site, formerAddresses(rehearsal, moving, carried));
  await add(planned.steps);
  // The first folder is the language of visitors who ask for none that the site has.
  const before = await childNames(backend, '/', RECENT);
  const order: OrderStep = {
    kind: 'page-order',
    parent: '/',
    before,
    after: [...new Set([name, ...before])],
  };
  await add(before[0] === name ? [] : [order]);
  const routing = await planSetConfig({ type: 'i18n', payload: { i18nEnabled: true } }, site);
  await add('steps' in routing ? routing.steps : []);
  return {
    redirects: planned,
    events: [
      `copy the home page to ${home}, and hide /, which will lead to the visitor's language`,
      `move all other pages below ${home}, with their files and the links to them`,
      `leave ${planned.made.length} redirects at their old URLs`,
      'turn language routing on',
    ],
  };
}
