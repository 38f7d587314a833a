import type { Consequence } from '../../changes/rehearsal.js';
import { RECENT } from '../backend/documents.js';
import { pathsIn, relinked, type SiteAddresses } from '../content/references/addresses.js';
import {
  hidesPublished,
  knownVersions,
  mapVersions,
  revisionOf,
  type Versions,
  versionsOf,
} from '../model/document.js';
import {
  isWithin,
  locationAfter,
  oldPaths,
  type PageLocation,
  type PageMove,
  relocated,
  type Relocation,
  relocationOf,
  versionsAfter,
} from '../model/moves.js';
import { urlAt } from '../model/page-urls.js';
import {
  carriedAlong,
  type Deletion,
  type LaterMove,
  latestDeletion,
  locationOf,
  movesSince,
} from './deletions.js';
import { becomesPublic, isReachable, namedPages } from './exposure.js';
import { type Links, linksFromOutside, type LinkStep } from './link-steps.js';
import { usersOfPage } from './referrers.js';
import type { Rehearsed, Scene } from './site-step.js';
import type { AutomadSite } from './site.js';
import { expectationsOf, placedAt, type RestoreStep } from './trash-change.js';
import { canRepublish, keptNameNote, nameOnArrival, withPrivacy } from './way-back.js';

/** What visitors get of a restored page, on its way or for good. `unveils` if it stops being private on arrival. */
async function exposureOf(site: AutomadSite, step: RestoreStep, unveils: boolean): Promise<Consequence[]> {
  const { url, open, live, below = [] } = step;
  if (await isReachable(site, url)) {
    if (live || (open === false && !unveils)) return [];
    if (open !== undefined) return [becomesPublic([url, ...below])];
    return [
      { asks: `It is not known whether ${url} was public. Unless it is private itself, visitors get it.` },
    ];
  }
  if (open === false || site.backend.can.restoreInPlace) return [];
  const unless = open ? '' : ', unless it is private itself';
  return [
    {
      asks: `A live site restores to the top level first, so ${url} is public there for a moment, with the pages below it${unless}.`,
    },
  ];
}

/** Where each address in a document leads now: into its own subtree, or to something that may have moved. */
function relocationFor(paths: string[], move: PageMove, later: LaterMove[]): Relocation {
  const own = relocationOf(move);
  const now = (path: string): string =>
    oldPaths(own).some((top) => isWithin(path, top))
      ? relocated(path, own)
      : later.reduce((at, { relocation }) => relocated(at, relocation), path);
  // The first match counts, so the longest come first.
  return [...new Set(paths)].sort((a, b) => b.length - a.length).map((path) => [path, now(path)]);
}

function relinkedInside(
  versions: Versions,
  before: PageLocation,
  { move, later, site }: { move: PageMove; later: LaterMove[]; site: SiteAddresses },
): Versions | undefined {
  const paths = knownVersions(versions).flatMap((fields) => pathsIn(fields, before, site));
  const relocation = relocationFor(paths, move, later);
  const relinking = { relocation, before, after: locationAfter(before, move), site };
  return mapVersions(versions, (fields) => relinked(fields, relinking));
}

/** The steps that bring the documents of a restored subtree up to date. */
async function stepsInside(
  site: AutomadSite,
  { contents }: Deletion,
  { move, later, unveils }: { move: PageMove; later: LaterMove[]; unveils: boolean },
): Promise<LinkStep[]> {
  if (!contents) return [];
  const addresses = await site.backend.addresses();
  return contents.documents.flatMap((kept): LinkStep[] => {
    const isTop = kept.url === move.from.url;
    const origin = contents.pages.find(({ url }) => url === kept.url)!;
    const ref = locationAfter(origin, move).url;
    const before = isTop ? versionsAfter(kept, move) : versionsOf(kept);
    const linked = relinkedInside(before, origin, { move, later, site: addresses });
    const after = isTop && unveils ? withPrivacy(linked ?? before, false) : linked;
    return after ? [{ kind: 'document', ref, before, after, draftBy: kept.draftBy, follows: [] }] : [];
  });
}

/** Links to an address that another page has taken work, and may well mean that page. */
async function linksOutside(
  site: AutomadSite,
  scene: Scene,
  move: PageMove,
): Promise<{ links?: Links; note?: string }> {
  const { from, to } = move;
  if (from.path === to.path) return {};
  if (!(await site.backend.summary(from.url, RECENT)))
    return { links: await linksFromOutside(site, scene, move) };
  const users = await usersOfPage(site, from, scene);
  const note = `Another page has ${from.url} now, so the links to it in ${namedPages(users)} stay as they are.`;
  return users.length > 0 ? { note } : {};
}

/** The step with the place that the page will really get. */
async function withRealName(
  site: AutomadSite,
  planned: RestoreStep,
  deletion?: Deletion,
): Promise<RestoreStep> {
  const { backend } = site;
  const { position, trashPath } = planned;
  const page = deletion?.contents?.documents[0];
  const isStuck = page?.draft && !backend.can.restoreInPlace;
  const name = isStuck ? await nameOnArrival(backend, trashPath, position.parent) : position.name;
  const step = { ...planned, position: { ...position, name } };
  return placedAt(step, urlAt(position.parent, name, await backend.version()));
}

export async function rehearseRestore(
  site: AutomadSite,
  planned: RestoreStep,
  scene: Scene,
): Promise<Rehearsed<RestoreStep>> {
  const { lineage, position } = planned;
  const deletion = lineage ? latestDeletion(site, (other) => other.lineage === lineage) : undefined;
  const step = await withRealName(site, planned, deletion);
  const { url } = step;
  const page = deletion?.contents?.documents[0];
  const unveils = Boolean(deletion?.veiled && page && canRepublish(site, page));
  const consequences = await exposureOf(site, step, unveils);
  const parent = await site.backend.summary(position.parent, RECENT);
  if (!deletion || !parent) {
    await scene.show(step);
    const note = `The journal does not know where ${url} was, so no links follow, to it or in it. Check them with site.check.`;
    return { step, consequences, facts: { trash_notes: [note] } };
  }

  const later = movesSince(site, deletion, scene.undone.length > 0);
  const move = { from: locationOf(deletion), to: { url, path: `${parent.path}${step.position.name}/` } };
  const linkedAs = carriedAlong(deletion.linkedAs ?? move.from, later);
  const { links, note } = await linksOutside(site, scene, { from: linkedAs, to: move.to });
  await scene.show(step);
  const inside = await stepsInside(site, deletion, { move, later, unveils });
  const own = inside.find(({ ref }) => ref === url);
  const relinks = inside.filter(
    ({ before, after }) => revisionOf(withPrivacy(before, false)) !== revisionOf(withPrivacy(after, false)),
  );
  const isUnknown = !deletion.contents && (later.length > 0 || move.from.url !== url);
  const notes = [
    note,
    step.position.name !== position.name &&
      keptNameNote(url, urlAt(position.parent, position.name, await site.backend.version())),
    deletion.veiled && !unveils && `${url} stays private, because its draft holds someone else's work.`,
    isUnknown &&
      `The links in ${url} and below it are not known, so they do not follow. Check them with site.check.`,
  ];
  return {
    step: {
      ...step,
      ...links?.marks,
      expects: expectationsOf(deletion),
      revisionAfter: own && revisionOf(own.after),
    },
    consequences,
    afterwards: [...inside, ...(links?.steps ?? [])],
    facts: {
      links_updated_in: [...relinks, ...(links?.steps ?? [])].map(({ ref }) => ref),
      behindDrafts: [
        ...relinks.flatMap(({ ref, before }) => (hidesPublished(before) ? ref : [])),
        ...(links?.behindDrafts ?? []),
      ],
      trash_notes: notes.filter((one) => typeof one === 'string'),
    },
  };
}
