import { RECENT } from '../../backend/documents.js';
import {
  componentsIn,
  type DocumentRef,
  type Fields,
  hidesPublished,
  type PageUrl,
  readable,
  sameContent,
  samePublished,
  textOf,
  type Versions,
} from '../../model/document.js';
import type { PageSummary } from '../../model/page-summary.js';
import { parentUrl } from '../../model/page-urls.js';
import type { Outcome, PageOutcome } from '../stages/outcome.js';
import type { StagedSite } from '../stages/staged-site.js';

const MOST_SIDE_EFFECTS = 4;
const SITE_WIDE_TITLES = { shared: 'Shared by all pages', components: 'Reused sections' };

/** Why something is shown, from the most important to the least. */
const REASONS = ['public', 'changed', 'sample', 'unseen', 'gone', 'side-effect'] as const;
export type Reason = (typeof REASONS)[number];

export interface Side {
  /** Absent for a site-wide document. */
  page?: PageSummary;
  /** Absent where the words are not compared. */
  fields?: Fields;
}

/** A page or a site-wide document that has a section of its own in the review. */
export interface Subject {
  ref: DocumentRef;
  title: string;
  reason: Reason;
  before?: Side;
  after?: Side;
  /** True when the change lies in a draft that holds someone else's work, of which nothing may be shown. */
  inOthersDraft?: boolean;
  /** True when a draft that was saved before the stage becomes public with it. */
  publishesDraft?: boolean;
}

export function isOthersDraft({ base }: StagedSite, ref: DocumentRef, versions?: Versions): boolean {
  return versions?.draft !== undefined && !base.ownDrafts.find(ref, versions.draft);
}

/** A page's title, but never one that only someone else's draft has. */
export async function titleOf(staged: StagedSite, { before, after }: Partial<PageOutcome>): Promise<string> {
  const row = (after ?? before)!;
  const onSite = before && row.state !== 'published' ? await staged.overlay.onSite(before.url) : undefined;
  if (!before || !isOthersDraft(staged, before.url, onSite)) return row.title || row.url;
  const look =
    hidesPublished(onSite!) && (await staged.base.backend.renderedVersions(before.url, { title: '-' }));
  return textOf((look ? look.published : readable(onSite!.published))?.['title']) || row.url;
}

/** What visitors will get of a document's changes, and what stays out of their sight. */
function ownChanges(
  staged: StagedSite,
  about: Pick<Subject, 'ref' | 'title'>,
  pages: Pick<PageOutcome, 'before' | 'after'>,
  { before, after }: { before?: Versions; after: Versions },
): Subject[] {
  const [wasLive, isLive] = pages.after ? [pages.before?.live, pages.after.live] : [true, true];
  const sides = (old: Fields | undefined, next: Fields | undefined): Pick<Subject, 'before' | 'after'> => ({
    before: before && { page: pages.before, fields: old },
    after: { page: pages.after, fields: next },
  });
  const [old, next] = [readable(before?.published), readable(after.published)];
  const isOthers = isOthersDraft(staged, pages.before?.url ?? about.ref, before);
  const publishes = !samePublished(before ?? {}, after);
  const subjects: Subject[] = [];
  const published = { ...about, ...sides(old, next), publishesDraft: isOthers && publishes && !after.draft };
  if (isLive && !wasLive) subjects.push({ ...published, reason: 'public', before: undefined });
  else if (publishes && next && (isLive || !wasLive))
    subjects.push({ ...published, reason: isLive ? 'changed' : 'unseen' });
  if (after.draft && !sameContent(before?.draft, after.draft)) {
    const drafted = sides(before?.draft ?? next ?? old, after.draft);
    subjects.push({ ...about, ...drafted, reason: 'unseen', inOthersDraft: isOthers });
  }
  return subjects;
}

async function pageSubjects(staged: StagedSite, page: PageOutcome): Promise<Subject[]> {
  const { before, after, isEdited } = page;
  const about = { ref: (after ?? before)!.url, title: await titleOf(staged, page) };
  const gone: Subject[] =
    before?.live && !after?.live ? [{ ...about, reason: 'gone', before: { page: before } }] : [];
  if (!after || !(isEdited || (after.live && !before?.live))) return gone;
  const document = (await staged.overlay.read(after.url))!;
  return [
    ...gone,
    ...ownChanges(staged, about, page, page.versions ?? { before: document, after: document }),
  ];
}

/** What a page must mention to show a changed component or shared file. */
function sharedNames({ siteWide, files }: Outcome): string[] {
  const { before, after } = siteWide.find(({ ref }) => ref === 'components') ?? {};
  const [old, next] = [before, after].map((versions) => componentsIn(readable(versions?.published) ?? {}));
  const changed = old!.filter(
    (one) =>
      !sameContent(
        one,
        next!.find(({ id }) => id === one['id']),
      ),
  );
  return [...changed.map(({ id }) => textOf(id)), ...files.flatMap(({ url, name }) => (url ? [] : name))];
}

function changesAllPages({ siteWide, files, themeFiles, settings }: Outcome): boolean {
  return (
    siteWide.some(({ before, after }) => !samePublished(before, after)) ||
    files.some(({ url, does }) => !url && does !== 'add') ||
    themeFiles.length > 0 ||
    settings.some(({ name }) => name === 'i18nEnabled')
  );
}

/** One page of each template; where there is a choice, one that shows what has changed. */
async function samplesAmong(staged: StagedSite, outcome: Outcome, pages: PageSummary[]): Promise<PageUrl[]> {
  const names = sharedNames(outcome);
  const documents = names.length > 0 ? await staged.overlay.readPages(pages.map(({ url }) => url)) : [];
  const showing = new Set(
    documents.flatMap(({ url, published }) => {
      const text = JSON.stringify(published);
      return names.some((name) => text.includes(name)) ? url : [];
    }),
  );
  const samples = new Map<string, PageUrl>();
  // A live site names its own theme for pages that merely follow it.
  const { theme: usual } = await staged.base.backend.facts(RECENT);
  for (const { url, theme = usual, template } of pages) {
    const chosen = samples.get(`${theme}/${template}`);
    if (!chosen || (showing.has(url) && !showing.has(chosen))) samples.set(`${theme}/${template}`, url);
  }
  return [...samples.values()];
}

/** Everything that is worth showing, the most important first. */
export async function subjectsOf(staged: StagedSite, outcome: Outcome): Promise<Subject[]> {
  const subjects: Subject[] = [];
  for (const { ref, ...versions } of outcome.siteWide)
    subjects.push(...ownChanges(staged, { ref, title: SITE_WIDE_TITLES[ref] }, {}, versions));
  for (const page of outcome.pages) subjects.push(...(await pageSubjects(staged, page)));

  const onSite = new Map((await staged.base.backend.listPages()).map((row) => [row.url, row]));
  const lasting = new Map(
    (await staged.overlay.listPages()).flatMap((after) => {
      const before = onSite.get(staged.overlay.tree.at(after.url)?.siteUrl ?? '/.');
      return before?.live && after.live && !after.redirect ? [[after.url, { before, after }] as const] : [];
    }),
  );
  const taken = new Set(subjects.flatMap(({ ref, reason }) => (reason === 'unseen' ? [] : ref)));
  const add = async (reason: Reason, urls: PageUrl[], most: number = Infinity): Promise<void> => {
    for (const ref of [...new Set(urls)]
      .filter((url) => lasting.has(url) && !taken.has(url))
      .slice(0, most)) {
      const { before, after } = lasting.get(ref)!;
      const title = await titleOf(staged, { before, after });
      subjects.push({ ref, title, reason, before: { page: before }, after: { page: after } });
      taken.add(ref);
    }
  };
  const ownersOf = (added: boolean): PageUrl[] =>
    outcome.files.flatMap(({ url, does }) => (url && (does === 'add') === added ? url : []));
  await add('changed', ownersOf(false));
  if (changesAllPages(outcome))
    await add(
      'sample',
      await samplesAmong(
        staged,
        outcome,
        [...lasting.values()].map(({ after }) => after),
      ),
    );
  // Galleries show a page's new files, and lists and menus its children.
  const parents = outcome.pages.flatMap(({ before, after }) =>
    [after, before].flatMap((row) => (row?.live ? parentUrl(row.url) : [])),
  );
  const home: PageUrl[] = parents.length > 0 ? ['/'] : [];
  await add('side-effect', [...ownersOf(true), ...outcome.reordered, ...parents, ...home], MOST_SIDE_EFFECTS);
  return subjects.sort((a, b) => REASONS.indexOf(a.reason) - REASONS.indexOf(b.reason));
}
