import type { Finding } from '../../../audit/findings.js';
import { type PageUrl, samePublished, textOf } from '../../model/document.js';
import type { PageSummary } from '../../model/page-summary.js';
import { parentUrl } from '../../model/page-urls.js';
import type { Conflict } from '../stages/conflicts.js';
import type { Outcome, PageOutcome } from '../stages/outcome.js';
import type { StagedSite } from '../stages/staged-site.js';
import { Addresses } from './addresses.js';
import type { FindingChanges } from './findings.js';
import { counted } from './markup.js';
import { inWords } from './passages.js';
import { isOthersDraft, type Subject, titleOf } from './subjects.js';

const MOST_ITEMS = 150;
const MOST_IN_ORDER = 12;
/** By rule, or by the first part of its name. */
const PROBLEMS: Record<string, string> = {
  'site/server-error': 'A page shows an error',
  'site/missing-template': 'A page has no layout',
  'site/invalid-block': 'Part of a page is damaged',
  'site/template-leak': 'Visitors see template code',
  'site/template-error': 'The design has a mistake',
  'site/missing-file': 'An image or file is missing',
  'site/unpublished-link': 'A link leads to a page that visitors cannot open',
  'site/unused-media': 'A file is not used anywhere',
  'seo/broken-link': 'A link leads nowhere',
  'a11y/img-alt': 'An image has no description for blind visitors',
  'a11y/color-contrast': 'Text is hard to read',
  a11y: 'Harder to use with a keyboard or a screen reader',
  seo: 'Less is shown in search results or link previews',
  perf: 'A page loads less smoothly',
};
const THEME_NOTES = { add: 'added', replace: 'changed', delete: 'removed' };

export interface Item {
  title: string;
  /** An address, or another name that is not meant as prose. */
  where?: string;
  notes?: string[];
  /** The section that tells more. */
  subject?: Subject;
}

export interface Group {
  kind:
    | 'conflict'
    | 'problem'
    | 'public'
    | 'gone'
    | 'moved'
    | 'redirect'
    | 'changed'
    | 'site'
    | 'unseen'
    | 'solved';
  total: number;
  /** At most the first `MOST_ITEMS`. */
  items: Item[];
  note?: string;
}

interface Facts {
  staged: StagedSite;
  outcome: Outcome;
  subjects: Subject[];
  conflicts: Conflict[];
  findings: FindingChanges;
}

function problemItem({ rule, message, url, pages, count, document, file }: Finding): Item {
  const others = (count ?? 1) > 1 ? ` and ${counted(count! - 1, 'other page')}` : '';
  const owner = url ?? (pages ? pages[0] + others : document && 'shared by all pages');
  const where = [file, owner].filter(Boolean).join(', ');
  return {
    title: PROBLEMS[rule] ?? PROBLEMS[rule.split('/')[0]!] ?? 'Something is wrong',
    where,
    notes: [message],
  };
}

async function conflictItem({ staged }: Facts, { place, stage, site, problem }: Conflict): Promise<Item> {
  const [ref = '', ...keys] = place.split(', ');
  const after = ref.startsWith('/') ? await staged.overlay.summary(ref as PageUrl) : undefined;
  const origin = after ? staged.overlay.tree.at(after.url)?.siteUrl : ref.startsWith('/') && (ref as PageUrl);
  const before = origin ? await staged.base.backend.summary(origin) : undefined;
  const onSite = before?.url ?? (ref === 'shared' || ref === 'components' ? ref : undefined);
  const isSecret = onSite && isOthersDraft(staged, onSite, await staged.overlay.onSite(onSite));
  const sides = isSecret ? [] : [`Prepared here: “${stage}”`, `On the site now: “${site}”`];
  return {
    title: (after ?? before) ? await titleOf(staged, { before, after }) : inWords(ref),
    where: (after ?? before)?.url ?? keys.join(', '),
    notes: problem ? [problem] : ['Someone has changed the same place in the meantime.', ...sides],
  };
}

async function rowOnSite({ base, overlay }: StagedSite, url: PageUrl): Promise<PageSummary | undefined> {
  const origin = overlay.tree.at(url)?.siteUrl;
  return origin && base.backend.summary(origin);
}

function settingText(value: unknown): string {
  if (typeof value === 'boolean') return value ? 'on' : 'off';
  return (Array.isArray(value) ? value.join(', ') : textOf(value)) || 'nothing';
}

function siteItems({ outcome: { themes, themeFiles, settings }, subjects }: Facts): Item[] {
  const wide = subjects.filter(({ ref, reason }) => !ref.startsWith('/') && reason === 'changed');
  const files = themeFiles.map(({ path, does }) => `${path} is ${THEME_NOTES[does]}`);
  const more = files.length > 5 ? [`and ${counted(files.length - 5, 'more file')}`] : [];
  return [
    ...wide.map((subject) => ({ title: subject.title, subject })),
    ...themes.map(({ key, does }) => ({ title: `A design is ${THEME_NOTES[does]}`, where: key })),
    ...(files.length > 0
      ? [
          {
            title: 'The design changes',
            notes: [...files.slice(0, 5), ...more],
            subject: subjects.find(({ reason }) => reason === 'sample'),
          },
        ]
      : []),
    ...settings.map(({ name, before, after }) => ({
      title: `Setting: ${inWords(name).toLowerCase()}`,
      notes: [`From ${settingText(before)} to ${settingText(after)}`],
    })),
  ];
}

/** All that a stage does, in lists of plain words, the most important first. */
export async function overviewOf(facts: Facts): Promise<Group[]> {
  const { staged, outcome, subjects, conflicts, findings } = facts;
  const groups: Group[] = [];
  const add = async <From>(
    kind: Group['kind'],
    all: From[],
    item: (from: From) => Item | Promise<Item>,
  ): Promise<void> => {
    const items = await Promise.all(all.slice(0, MOST_ITEMS).map(async (one) => item(one)));
    const group = groups.find((other) => other.kind === kind);
    if (group)
      Object.assign(group, {
        total: group.total + all.length,
        items: [...group.items, ...items].slice(0, MOST_ITEMS),
      });
    else if (all.length > 0) groups.push({ kind, total: all.length, items });
  };
  const pageItem = async (page: Partial<PageOutcome>, note?: string): Promise<Item> => {
    const { url } = (page.after ?? page.before)!;
    const subject = subjects.find(({ ref }) => ref === url);
    return { title: await titleOf(staged, page), where: url, notes: note ? [note] : undefined, subject };
  };
  const subjectItem = (subject: Subject, note?: string | false): Item => ({
    title: subject.title,
    where: subject.after?.page?.url,
    notes: note ? [note] : undefined,
    subject,
  });
  const withReason = (wanted: Subject['reason']): Subject[] =>
    subjects.filter(({ reason }) => reason === wanted);
  const draftNote = ({ ref, publishesDraft }: Subject): string | false =>
    Boolean(publishesDraft) &&
    !conflicts.some(({ place }) => place === ref) &&
    'Includes a draft that was saved earlier, outside these changes';
  const { pages } = outcome;
  const rows = await staged.overlay.listPages();
  const addresses = new Addresses(rows);

  await add('conflict', conflicts, (conflict) => conflictItem(facts, conflict));
  if (groups[0])
    groups[0].note = 'Nothing can be released until this is settled. Below is what was prepared here.';
  await add('problem', findings.added, problemItem);
  await add('public', withReason('public'), (subject) => subjectItem(subject, draftNote(subject)));
  await add(
    'gone',
    pages.filter(({ before, after }) => before && (!after || (before.live && !after.live))),
    (page) => pageItem(page, addresses.goneNote(page)),
  );
  const dropped = pages.filter(
    ({ versions: v }) => v?.before?.draft && !v.after.draft && samePublished(v.before, v.after),
  );
  const moved = pages.filter(({ before, after }) => before && after && before.url !== after.url);
  await add('moved', moved, (page) => pageItem(page, addresses.movedNote(page)));
  // What becomes of a page's old address is told with that page.
  const told = new Set(
    pages.flatMap(({ before, after }) => (before?.live && before.url !== after?.url ? before.url : [])),
  );
  await add(
    'redirect',
    outcome.redirects.filter(({ url }) => !told.has(url)),
    (redirect) => ({ title: redirect.url, notes: [addresses.redirectNote(redirect)] }),
  );
  const edited = withReason('changed').filter(({ ref }) => ref.startsWith('/'));
  await add('changed', edited, (subject) => subjectItem(subject, draftNote(subject)));
  await add('site', siteItems(facts), (item) => item);
  await add('site', outcome.reordered, async (url) => {
    const parent = {
      before: await rowOnSite(staged, url),
      after: await staged.overlay.summary(url),
    };
    const inMenu = rows.filter(
      (row) => row.url !== '/' && parentUrl(row.url) === url && row.live && !row.hidden,
    );
    const titles = inMenu
      .slice(0, MOST_IN_ORDER)
      .map(async (after) => titleOf(staged, { before: await rowOnSite(staged, after.url), after }));
    const order = [...(await Promise.all(titles)), ...(inMenu.length > MOST_IN_ORDER ? ['…'] : [])];
    return {
      ...(await pageItem(parent, order.join(', '))),
      title:
        url === '/'
          ? 'The main pages get a new order'
          : `The pages under ${await titleOf(staged, parent)} get a new order`,
    };
  });
  const relinked = pages.filter(({ isEdited, versions }) => versions && !isEdited).length;
  const links = `Links to what has moved are updated on ${counted(relinked, 'page')}.`;
  const moves = groups.find(({ kind }) => kind === 'moved');
  if (moves && relinked > 0) moves.note = links;
  else if (relinked > 0) await add('site', [{ title: links }], (item) => item);
  await add('unseen', withReason('unseen'), (subject) => subjectItem(subject, unseenNote(subject)));
  await add('unseen', dropped, (page) => pageItem(page, 'Its waiting draft is thrown away'));
  await add('solved', findings.removed, problemItem);
  return groups;
}

export function unseenNote({ after, inOthersDraft }: Subject): string {
  if (inOthersDraft) return 'Added to a draft that someone else has begun';
  return after?.page?.private
    ? 'A private page'
    : after?.page?.open && !after.page.live
      ? 'Below a page that is not public'
      : 'Saved as a draft';
}

/** What a release would do, in a phrase for each kind of change. */
export function effectsInWords(groups: Group[], files: number): string[] {
  const total = (kind: Group['kind']): number => groups.find((group) => group.kind === kind)?.total ?? 0;
  const phrase = (count: number, one: string, many: string): string[] =>
    count > 0 ? [counted(count, one, many)] : [];
  return [
    ...phrase(total('public'), 'page becomes public', 'pages become public'),
    ...phrase(total('gone'), 'page disappears', 'pages disappear'),
    ...phrase(total('changed'), 'page changes', 'pages change'),
    ...phrase(total('moved'), 'page gets a new address', 'pages get new addresses'),
    ...phrase(total('redirect'), 'redirect changes', 'redirects change'),
    ...phrase(total('site'), 'change is made across the site', 'changes are made across the site'),
    ...phrase(files, 'file changes', 'files change'),
    ...phrase(total('unseen'), 'change stays out of sight', 'changes stay out of sight'),
  ];
}
