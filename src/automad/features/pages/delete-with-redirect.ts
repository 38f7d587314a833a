import type { AtomicPlan, Planning, Step } from '../../../changes/plan.js';
import { ToolError } from '../../../common/errors.js';
import { firstFew } from '../../../common/paging.js';
import { RECENT } from '../../backend/documents.js';
import { pathOf } from '../../content/references/addresses.js';
import { mapReferences } from '../../content/references/references.js';
import { type Fields, hidesPublished, mapVersions, type PageUrl, versionsOf } from '../../model/document.js';
import { SOURCE_FIELD } from '../../model/field-kinds.js';
import { isWithin } from '../../model/moves.js';
import type { PageSummary } from '../../model/page-summary.js';
import { parentUrl } from '../../model/page-urls.js';
import { endOfChain, onlyForwards, pageOfTarget } from '../../model/redirects.js';
import type { DocumentStep } from '../../steps/document-rehearsal.js';
import { noSuchPage, openDocument } from '../../steps/open-document.js';
import { spellingsOfPage, suspects } from '../../steps/referrers.js';
import { SiteRehearsal } from '../../steps/rehearsal.js';
import type { AutomadSite } from '../../steps/site.js';
import type { TrashStep } from '../../steps/trash-change.js';
import { planRedirects } from '../redirects/plan-redirects.js';
import { redirectFacts } from '../redirects/with-redirects.js';
import { type DeleteReply, planDelete } from './trash.js';

/** Where visitors are to end up: a public page that stays, or another site. */
async function successorOf(site: AutomadSite, deleted: PageUrl, given: string): Promise<string> {
  const pages = new Map((await site.backend.listPages()).map((page) => [page.url, page]));
  const to = endOfChain(given.trim(), (url) => pages.get(url)?.redirect) ?? deleted;
  const url = pageOfTarget(to);
  if (!url && /^https?:\/\/[^\s"'<>]+$/.test(to)) return to;
  if (!url || /[\s"'<>]/.test(to + given.trim()))
    throw new ToolError('VALIDATION', 'redirect_to takes a page URL, such as /about#team, or https://….');
  if (!pages.has(url)) throw await noSuchPage(site, url);
  if (url === '/' && parentUrl(deleted) === '/' && (await site.backend.facts(RECENT)).i18n)
    throw new ToolError(
      'VALIDATION',
      `With language routing, / may lead back to ${deleted}. Pass the home page of a language as redirect_to.`,
    );
  // As in a browser, an anchor lasts through redirects that have none.
  const anchor = /#.*/.exec(to) ? '' : (/#\S*/.exec(given)?.[0] ?? '');
  if (pages.get(url)!.live && !isWithin(url, deleted)) return url + to.replace(/^[^?#]*/, '') + anchor;
  throw new ToolError(
    'VALIDATION',
    `Visitors could not reach ${url} afterwards. Pass a public page that stays as redirect_to.`,
  );
}

/**
 * The edits that aim all links into a deleted page at its successor, those of older redirects included. As after a
 * move, each version of a document follows by itself, and no draft is published.
 */
async function linksTo(
  site: AutomadSite,
  planning: Planning,
  deleted: PageUrl,
  to: string,
): Promise<DocumentStep[]> {
  const addresses = await site.backend.addresses();
  const found = await suspects(
    site,
    planning,
    spellingsOfPage(deleted),
    ({ url }) => url === parentUrl(deleted),
  );
  const steps: DocumentStep[] = [];
  for (const suspect of found.filter((document) => !isWithin(document.ref, deleted))) {
    const { ref, origin } = suspect;
    const aimed = (stored: Fields): Fields =>
      mapReferences(stored, (reference) => {
        // A translation names its source, which is no link for visitors.
        const isLink = reference.kind === 'link' && reference.holder !== SOURCE_FIELD;
        return isLink && isWithin(pathOf(reference, origin, addresses) ?? '', deleted) ? to : undefined;
      });
    if (!mapVersions(suspect, aimed)) continue;
    const document = await openDocument(site, ref);
    const after = mapVersions(document, aimed);
    if (after)
      steps.push({ kind: 'document', ref, before: versionsOf(document), after, draftBy: document.draftBy });
  }
  return steps;
}

/** Deletes a page. With `redirect_to`, its address, those below it and the links to them lead there. */
export async function planDeleteWithRedirect(
  args: { url: string; redirect_to?: string; expected_revision?: string },
  site: AutomadSite,
  planning: Planning,
): Promise<AtomicPlan<Step, DeleteReply>> {
  const plan = (await planDelete(args, site)) as AtomicPlan<Step, DeleteReply>;
  if (args.redirect_to === undefined) return plan;
  const { url } = plan.steps[0] as TrashStep;
  const to = await successorOf(site, url, args.redirect_to);
  const leaving = (await site.backend.listPages()).filter((page) => page.live && isWithin(page.url, url));
  // A redirect below the page keeps its own target.
  const leadsAway = (page: PageSummary): boolean =>
    page.url !== url && onlyForwards(page) && !isWithin(pageOfTarget(page.redirect!) ?? '', url);
  const links = await linksTo(site, planning, url, to);

  const rehearsal = new SiteRehearsal(site, planning, {});
  for (const step of [...links, ...plan.steps]) await rehearsal.add(step);
  const added = await planRedirects(
    rehearsal.shown,
    leaving.map((page) => ({ from: page.url, to: leadsAway(page) ? page.redirect! : to })),
  );
  if (!leaving.some((page) => page.url === url))
    added.skipped.push({ from: url, to, why: 'It was not public, and a redirect would give its name away.' });
  for (const step of added.steps) await rehearsal.add(step);
  const { steps, consequences, facts } = await rehearsal.result();
  const asks = added.made.length > 0 ? `Visitors of ${url} are sent to ${to}.` : undefined;
  const links_updated_in = firstFew(links.map(({ ref }) => ref));
  const behind = firstFew(links.flatMap(({ ref, before }) => (hidesPublished(before) ? ref : [])));
  const links_behind_drafts =
    behind && `On ${behind.join(', ')}, the links change only in the waiting draft.`;
  return {
    ...plan,
    steps,
    foresight: {
      steps,
      consequences: [...consequences, { asks }],
      facts: { ...facts, links_updated_in, links_behind_drafts, ...redirectFacts(added) },
    },
    reply: (done, call) =>
      plan.reply(
        done.filter(({ kind }) => kind === 'page-trash'),
        call,
      ),
  };
}
