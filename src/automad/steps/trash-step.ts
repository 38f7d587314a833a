import { ToolError } from '../../common/errors.js';
import { RECENT } from '../backend/documents.js';
import { trashPathFor } from '../backend/trash.js';
import { pathsIn } from '../content/references/addresses.js';
import {
  isOpen,
  knownVersions,
  mayHidePublished,
  type PageUrl,
  revisionOf,
  textOf,
} from '../model/document.js';
import { isWithin, refAfter } from '../model/moves.js';
import type { PageSummary } from '../model/page-summary.js';
import { lastSegment, parentUrl, urlAt } from '../model/page-urls.js';
import { onlyForwards } from '../model/redirects.js';
import { carriedAlong, isInTrash, latestDeletion, lineageOf, locationOf, movesSince } from './deletions.js';
import { isReachable, namedPages } from './exposure.js';
import { linksFromOutside } from './link-steps.js';
import { lostFolderName, storableName } from './move-consequences.js';
import { type OpenDocument, openDocument, opened } from './open-document.js';
import { positionOf } from './sibling-order.js';
import type { Rehearsed, Scene, SiteStepKind } from './site-step.js';
import type { AutomadSite } from './site.js';
import { strandedByDeletion } from './stranded-links.js';
import {
  type Contents,
  descendants,
  expectationsOf,
  placedAt,
  type RestoreStep,
  subtreeDiff,
  type TrashStep,
} from './trash-change.js';
import { keptNameNote, nameOnArrival, veilFor } from './way-back.js';

export function trashStepKind(site: AutomadSite): SiteStepKind<TrashStep> {
  async function pageAt(url: PageUrl): Promise<{ summary: PageSummary; page: OpenDocument; open: boolean }> {
    const summary = await site.backend.summary(url, RECENT);
    if (!summary) throw new ToolError('NOT_FOUND', `No page at ${url}.`);
    const page = await openDocument(site, url);
    // Behind a draft and a hidden parent, a page that was published by hand looks as if it never was.
    const mayBeOpen = mayHidePublished(page) && !(await isReachable(site, url, RECENT));
    return { summary, page, open: mayBeOpen || (isOpen(page) ?? summary.open) };
  }

  /** Whether a restore would show visitors a page that only an ancestor hides. */
  async function wouldLeak(url: PageUrl, open: boolean): Promise<boolean> {
    return open && !site.backend.can.restoreInPlace && !(await isReachable(site, url, RECENT));
  }

  async function contentsOf(top: PageSummary, below: PageUrl[], scene: Scene): Promise<Contents> {
    const { backend } = site;
    const listing = below.length > 0 ? await backend.listPages(RECENT) : [top];
    const pages = listing.filter(({ url }) => isWithin(url, top.url));
    const read = await backend.readPages([top.url, ...below], scene);
    const addresses = await backend.addresses();
    const documents = read.flatMap(({ url, ...document }) => {
      const { draft, published, draftBy } = opened(site, url, document);
      const origin = pages.find((page) => page.url === url);
      const refers = knownVersions({ draft, published }).some(
        (fields) => pathsIn(fields, origin, addresses).length > 0,
      );
      return refers || url === top.url ? { url, draft, published, draftBy } : [];
    });
    return { pages, documents };
  }

  async function nameNote({ url, path }: PageSummary, page: OpenDocument): Promise<string[]> {
    const { backend } = site;
    if (backend.can.restoreInPlace || !page.draft) return [];
    const name = storableName(backend, lastSegment(path));
    const arrival = await nameOnArrival(backend, await trashPathFor(backend, name), parentUrl(url), url);
    return arrival === name
      ? []
      : [keptNameNote(urlAt(parentUrl(url), arrival, await backend.version()), url)];
  }

  async function filesNote(page: PageSummary): Promise<string[]> {
    if ((await site.backend.media.names(page)).length === 0) return [];
    return [
      'Unless the web server refuses /pages/.trash/, its files can be downloaded from there until trash_delete.',
    ];
  }

  return {
    async apply(step, { remember }) {
      const { backend } = site;
      const position = await positionOf(backend, step.url);
      const [page, trashPath] = await Promise.all([
        backend.read(step.url),
        trashPathFor(backend, position.name),
      ]);
      // An earlier step of the change may have given it a new time stamp.
      const modified = textOf(page?.fields[':lastModified']) || undefined;
      const located = { ...step, trashPath, position, modified };
      remember(located);
      await backend.trashPage(step.url);
      return located;
    },
    async inspect(step) {
      const page = (await site.backend.summary(step.url)) && (await site.backend.read(step.url));
      if (!page) return (await isInTrash(site, step)) ? 'after' : 'changed';
      const sameChildren =
        !step.below || step.below.join() === (await descendants(site.backend, step.url)).join();
      return sameChildren && (step.revision ?? revisionOf(page)) === revisionOf(page) ? 'before' : 'changed';
    },
    /** The page as it went into the trash last, to the place that this step took it from. */
    invert(step): RestoreStep {
      const lineage = lineageOf(step);
      const latest = latestDeletion(site, (other) => other.lineage === lineage);
      const own =
        latest && latestDeletion(site, (other) => other.lineage === lineage && other.url === step.url);
      const { url } = carriedAlong(locationOf(step), own ? movesSince(site, own, true) : []);
      const { title, revision, below, modified, open, trashPath = '', url: last } = latest ?? step;
      const position = { ...step.position, parent: parentUrl(url) };
      const known = { title, revision, below, modified, open, expects: expectationsOf(latest ?? step) };
      return placedAt(
        { kind: 'page-restore', url: last, trashPath, position, live: step.live, lineage, ...known },
        url,
      );
    },
    beginMany: () => site.backend.many?.begin([]),
    subject: (step) => step.url,
    async prepare(planned, scene): Promise<Rehearsed<TrashStep>> {
      const { url, linkedAs } = planned;
      const { summary, page, open } = await pageAt(url);
      const veil = (await wouldLeak(url, open)) ? veilFor(site, url, page) : undefined;
      const links = linkedAs && (await linksFromOutside(site, scene, { from: summary, to: linkedAs }));
      const steps = links?.steps ?? [];
      const note = `${url} is made private first, because a live site restores to the top level. A restore from here takes that back; one in the dashboard does not.`;
      return {
        step: { ...planned, veiled: veil && true },
        first: [...steps, ...(veil ? [veil] : [])],
        facts: { links_updated_in: steps.map(({ ref }) => ref), trash_notes: veil && [note] },
      };
    },
    async rehearse(planned, scene) {
      const { backend } = site;
      const { url } = planned;
      const { summary, page, open } = await pageAt(url);
      const below = await descendants(backend, url);
      const modified = textOf(page.fields[':lastModified']) || undefined;
      const { title, live } = summary;
      const contents = await contentsOf(summary, below, scene);
      const isUndo = scene.undone.length > 0;
      // An undo has turned the pages that a release made into drafts again.
      const isRedirect = contents.pages.every((one) =>
        onlyForwards(isUndo ? { ...one, state: 'published' } : one),
      );
      const leaks = await wouldLeak(url, open);
      const notes = [...(isUndo ? [] : await nameNote(summary, page)), ...(await filesNote(summary))];
      await scene.show(planned);
      const goes = isRedirect
        ? `The redirect of ${namedPages([url, ...below])} goes to the trash.`
        : `${namedPages([url, ...below])} ${below.length > 0 ? 'go' : 'goes'} to the trash.`;
      const leak = `${url} cannot be made private first without touching its draft, so a restore or an undo makes it public at the top level for a moment.`;
      return {
        step: { ...planned, title, revision: revisionOf(page), below, modified, open, live, contents },
        consequences: [
          { asks: goes },
          { asks: leaks ? leak : undefined },
          lostFolderName(backend, summary.path),
        ],
        facts: { trash_notes: notes },
        // That takes a search of the whole site, which an undo is spared.
        stranded: isUndo || isRedirect ? undefined : strandedByDeletion(site, summary, scene),
      };
    },
    afterMove: (step, { move }) => placedAt(step, refAfter(step.url, move)),
    diff: (step) => subtreeDiff('move to the trash', '-', step),
  };
}
