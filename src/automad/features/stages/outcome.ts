import { firstFew } from '../../../common/paging.js';
import type { SettingValue } from '../../backend/config.js';
import type { SiteWideRef } from '../../backend/overlay/overlay.js';
import { type PageUrl, sameContent, samePublished, type Versions, versionsOf } from '../../model/document.js';
import type { PageSummary } from '../../model/page-summary.js';
import { parentUrl } from '../../model/page-urls.js';
import { redirectsAmong } from '../../model/redirects.js';
import { differing } from '../../steps/config-step.js';
import { placeText } from '../../steps/media-change.js';
import { opened } from '../../steps/open-document.js';
import { sameVersions } from './merge-versions.js';
import type { StagedSite } from './staged-site.js';

/** A page on the site and in the stage. One side is absent for a page that comes or goes. */
export interface PageOutcome {
  before?: PageSummary;
  after?: PageSummary;
  /** Set when its document changes. */
  versions?: { before?: Versions; after: Versions };
  /** False when it changes only because links follow a move. */
  isEdited: boolean;
}

/** Where an address sends its visitors. One side is absent for a redirect that comes or goes. */
export interface RedirectOutcome {
  url: PageUrl;
  before?: string;
  after?: string;
}

export interface FileOutcome {
  /** The page's URL in the stage; absent for a shared file. */
  url?: PageUrl;
  name: string;
  does: 'add' | 'replace' | 'caption' | 'delete';
}

/** What a stage makes of the site, whichever steps led there. */
export interface Outcome {
  /** Every page that differs in any way, those below a moved or deleted one included, but no redirect. */
  pages: PageOutcome[];
  redirects: RedirectOutcome[];
  siteWide: { ref: SiteWideRef; before: Versions; after: Versions }[];
  /** The parents whose remaining children have another order. */
  reordered: PageUrl[];
  files: FileOutcome[];
  settings: { name: string; before?: SettingValue; after: SettingValue }[];
  themeFiles: { path: string; does: 'add' | 'replace' | 'delete' }[];
  themes: { key: string; does: 'add' | 'delete' }[];
}

/** Tells redirects by their addresses, apart from pages. A page that turns into one, or back, is in both lists. */
function withRedirectsApart(
  pages: PageOutcome[],
  all: Record<'before' | 'after', PageSummary[]>,
): Pick<Outcome, 'pages' | 'redirects'> {
  const [old, next] = [all.before, all.after].map(
    (rows) => new Map(redirectsAmong(rows).flatMap((row) => (row.live ? [[row.url, row.redirect]] : []))),
  );
  return {
    pages: pages.filter(
      ({ before, after }) => (before && !old!.has(before.url)) || (after && !next!.has(after.url)),
    ),
    redirects: [...new Set([...old!.keys(), ...next!.keys()])]
      .map((url) => ({ url, before: old!.get(url), after: next!.get(url) }))
      .filter(({ before, after }) => before !== after),
  };
}

async function pageOutcomes({
  overlay,
  base,
  pages,
}: StagedSite): Promise<Pick<Outcome, 'pages' | 'redirects' | 'reordered'>> {
  if (overlay.tree.touched.size === 0) return { pages: [], redirects: [], reordered: [] };
  const all = { before: await base.backend.listPages(), after: await overlay.listPages() };
  const onSite = new Map(all.before.map((row, rank) => [row.url, { row, rank }]));
  const outcomes: PageOutcome[] = [];
  const lastRanks = new Map<PageUrl, number>();
  const reordered = new Set<PageUrl>();
  for (const after of all.after) {
    const page = overlay.tree.at(after.url)!;
    const { row: before, rank = 0 } = (page.siteUrl && onSite.get(page.siteUrl)) ?? {};
    if (before) onSite.delete(before.url);
    const parent = parentUrl(after.url);
    if (before && page.parent && page.parent === page.formerParent) {
      if (rank < (lastRanks.get(parent) ?? 0)) reordered.add(parent);
      lastRanks.set(parent, rank);
    }
    const old = page.document && before && (await overlay.onSite(before.url));
    const found = old && versionsOf(opened(base, before.url, old));
    const changes = page.document && !(found && sameVersions(found, page.document));
    const versions = changes ? { before: found, after: versionsOf(page.document!) } : undefined;
    if (versions ?? (before?.url !== after.url || before.live !== after.live))
      outcomes.push({ before, after, versions, isEdited: !before || pages.edited.has(page) });
  }
  const gone = [...onSite.values()].map(({ row }) => ({ before: row, isEdited: false }));
  return { ...withRedirectsApart([...outcomes, ...gone], all), reordered: [...reordered] };
}

async function fileOutcomes({ overlay: { media } }: StagedSite): Promise<FileOutcome[]> {
  const files: FileOutcome[] = [];
  for (const [owner, changes] of media.changes) {
    const onSite = owner?.isInTree === false ? undefined : await media.onSite(owner);
    for (const [name, { bytes, caption }] of onSite ? changes : []) {
      const old = onSite!.find((file) => file.name === name);
      const isCaptioned = old && bytes === undefined && caption !== undefined && caption !== old.caption;
      const does = bytes
        ? old
          ? 'replace'
          : 'add'
        : bytes === null && old
          ? 'delete'
          : isCaptioned && 'caption';
      if (does) files.push({ url: owner?.url, name, does });
    }
  }
  return files;
}

export async function outcomeOf(staged: StagedSite): Promise<Outcome> {
  const { overlay, base } = staged;
  const siteWide: Outcome['siteWide'] = [];
  for (const [ref, after] of overlay.siteWide) {
    const before = versionsOf(opened(base, ref, (await overlay.onSite(ref))!));
    if (!sameVersions(before, after)) siteWide.push({ ref, before, after: versionsOf(after) });
  }
  const old = Object.keys(overlay.settings).length > 0 ? (await base.backend.config.read()).settings : {};
  const { files, added, gone } = overlay.themes;
  return {
    ...(await pageOutcomes(staged)),
    siteWide,
    files: await fileOutcomes(staged),
    settings: differing(old, overlay.settings).map((name) => ({
      name,
      before: old[name],
      after: overlay.settings[name]!,
    })),
    themeFiles: [...files]
      .filter(([path, { before, after }]) => before !== after && !overlay.themes.addedAround(path))
      .map(([path, { before, after }]) => ({ path, does: before ? (after ? 'replace' : 'delete') : 'add' })),
    themes: [
      ...[...gone].map((key) => ({ key, does: 'delete' as const })),
      ...[...added.keys()].map((key) => ({ key, does: 'add' as const })),
    ],
  };
}

/** An outcome in a few lists, for a reply. */
export interface Effects {
  /** Pages that visitors get, and did not get before. */
  becomes_public?: string[];
  /** Documents that visitors had, and now get with other content. */
  changed_for_visitors?: string[];
  /** Documents whose changes visitors do not get: drafts, and pages out of their reach. */
  not_published?: string[];
  no_longer_public?: string[];
  moved?: string[];
  deleted?: string[];
  /** Addresses that get a redirect, or another target. */
  redirected?: string[];
  no_longer_redirected?: string[];
  reordered?: string[];
  files?: string[];
  settings?: string[];
  themes?: string[];
}

export function effectsOf({
  pages,
  redirects,
  siteWide,
  reordered,
  files,
  settings,
  themeFiles,
  themes,
}: Outcome): Effects {
  const documents = [
    ...pages.flatMap(({ before, after, versions }) =>
      after && versions
        ? { ref: after.url as string, ...versions, wasLive: before?.live, isLive: after.live }
        : [],
    ),
    ...siteWide.map((document) => ({ ...document, wasLive: true, isLive: true })),
  ];
  const moves = new Map(
    pages.flatMap(({ before, after }) =>
      before && after && before.url !== after.url ? [[before.url, after.url]] : [],
    ),
  );
  const isCarried = ([from, to]: [PageUrl, PageUrl]): boolean =>
    moves.get(parentUrl(from)) === parentUrl(to) && from.endsWith(to.slice(to.lastIndexOf('/')));
  return {
    becomes_public: firstFew(
      pages.flatMap(({ before, after }) => (after?.live && !before?.live ? after.url : [])),
    ),
    changed_for_visitors: firstFew(
      documents.flatMap(({ ref, before, after, wasLive, isLive }) =>
        wasLive && isLive && !samePublished(before!, after) ? ref : [],
      ),
    ),
    not_published: firstFew(
      documents.flatMap(({ ref, before, after, wasLive, isLive }) =>
        (!isLive && !wasLive) || (after.draft && !sameContent(before?.draft, after.draft)) ? ref : [],
      ),
    ),
    no_longer_public: firstFew(
      pages.flatMap(({ before, after }) => (before?.live && after && !after.live ? after.url : [])),
    ),
    moved: firstFew([...moves].filter((move) => !isCarried(move)).map(([from, to]) => `${from} to ${to}`)),
    deleted: firstFew(pages.flatMap(({ before, after }) => (after ? [] : before!.url))),
    redirected: firstFew(redirects.flatMap(({ url, after }) => (after ? `${url} to ${after}` : []))),
    no_longer_redirected: firstFew(redirects.flatMap(({ url, after }) => (after ? [] : url))),
    reordered: firstFew(reordered),
    files: firstFew(files.map((file) => `${file.does} ${placeText(file)}`)),
    settings: firstFew(settings.map(({ name }) => name)),
    themes: firstFew([
      ...themes.map(({ key, does }) => `${does} ${key}`),
      ...themeFiles.map(({ path, does }) => `${does} ${path}`),
    ]),
  };
}
