import { clipDiff, diffText } from '../../../changes/diff.js';
import { ToolError } from '../../../common/errors.js';
import { hashOf } from '../../../common/hash.js';
import { REPLY_CHARACTERS } from '../../../common/paging.js';
import type { Revision } from '../../backend/history.js';
import { fieldsDiff } from '../../content/fields-diff.js';
import { contentOf, currentFields, type Fields, type PageUrl, readable } from '../../model/document.js';
import { lastSegment } from '../../model/page-urls.js';
import { claimPage, type OpenDocument, openPage } from '../../steps/open-document.js';
import { AWAITS_REVISION, restoredFields, type RevisionStep } from '../../steps/revisions.js';
import type { AutomadSite } from '../../steps/site.js';
import { editDocument, type EditPlan, editPlan, editPlanWith } from '../documents/edit-document.js';

const ID_LENGTH = 8;
const NOTHING_EARLIER =
  'Automad has kept no other version of this page. It keeps one save in five minutes, through its dashboard or API. To take back a change made here, find it in site.history and undo it.';

export interface HistoryEntry {
  history_id: string;
  time: string;
  /** The fields in which it differs from the entry before it in time, where both can be read. */
  changed?: string[];
  /** Set when the page is like this now. */
  current?: true;
}

export interface PageHistory {
  url: PageUrl;
  entries: HistoryEntry[];
  note?: string;
}

export interface RevisionDiff extends HistoryEntry {
  url: PageUrl;
  /** From the page as it is to what a restore would make of it. */
  diff?: string;
  notes?: string[];
}

export interface RestoreArguments {
  url: string;
  history_id: string;
  publish?: boolean;
  expected_revision?: string;
}

function differingFields(a: Fields, b: Fields): string[] {
  const [one, other] = [contentOf(a), contentOf(b)];
  return Object.keys({ ...one, ...other }).filter(
    (name) => name !== 'slug' && hashOf(one[name] ?? null) !== hashOf(other[name] ?? null),
  );
}

function entryOf({ id, time }: Revision): HistoryEntry {
  return { history_id: id.slice(0, ID_LENGTH), time };
}

async function findRevision(site: AutomadSite, url: PageUrl, given: string): Promise<Revision> {
  const revisions = await site.backend.revisions(url);
  const start = given.trim().toLowerCase();
  const found = start.length >= ID_LENGTH && revisions.find(({ id }) => id.startsWith(start));
  if (found) return found;
  const known = revisions.map(entryOf).map(({ history_id, time }) => `${history_id} (${time})`);
  const hint = [
    ...(/^c\d+$/.test(start) ? ['That is a change_id, which automad_site undo takes.'] : []),
    known.length > 0
      ? `The page has ${known.join(', ')}. Automad keeps one save in five minutes.`
      : NOTHING_EARLIER,
  ].join(' ');
  throw new ToolError('NOT_FOUND', `${url} has no revision "${given.slice(0, 60)}". ${hint}`);
}

async function diffBetween(site: AutomadSite, url: PageUrl, before: Fields, after: Fields): Promise<string> {
  const context = { version: await site.backend.version() };
  return clipDiff(diffText(fieldsDiff(url, before, after, context)), REPLY_CHARACTERS / 2);
}

/** Without a rename that is waiting in the draft. */
function inPlace({ ref, fields, published }: OpenDocument<PageUrl>): Fields {
  return ref === '/' ? fields : { ...fields, slug: readable(published)?.['slug'] ?? lastSegment(ref) };
}

export async function pageHistory(
  { url, history_id }: { url: string; history_id?: string },
  site: AutomadSite,
): Promise<PageHistory | RevisionDiff> {
  const page = await openPage(site, url);
  if (history_id !== undefined) {
    const revision = await findRevision(site, page.ref, history_id);
    const about = { url: page.ref, ...entryOf(revision) };
    const unseen =
      'A live site shows a revision only by restoring it. history_restore with publish: false gives the diff, and visitors see nothing.';
    if (!revision.fields) return { ...about, notes: [unseen] };
    const { fields, notes } = await restoredFields(site, inPlace(page), revision.fields);
    const diff = await diffBetween(site, page.ref, page.fields, fields);
    return { ...about, current: !diff || undefined, diff, notes: notes.length > 0 ? notes : undefined };
  }
  const revisions = await site.backend.revisions(page.ref);
  const entries = revisions.map((revision, at): HistoryEntry => {
    const [{ fields }, older] = [revision, revisions[at + 1]?.fields];
    return {
      ...entryOf(revision),
      changed: fields && older && differingFields(older, fields),
      current: (fields && differingFields(fields, page.fields).length === 0) || undefined,
    };
  });
  return {
    url: page.ref,
    entries,
    note: entries.every(({ current }) => current) ? NOTHING_EARLIER : undefined,
  };
}

export async function planHistoryRestore(
  args: RestoreArguments,
  site: AutomadSite,
): Promise<EditPlan<{ diff?: string }>> {
  const page = await claimPage(site, args.url, args.expected_revision);
  const { id, time, fields: content } = await findRevision(site, page.ref, args.history_id);
  const summary = `Restore ${page.ref} as of ${time}`;
  if (content) {
    const { fields, notes } = await restoredFields(site, inPlace(page), content);
    return editPlan(site, await editDocument(site, page, fields, args.publish), { summary, notes });
  }
  if (!site.backend.hiddenRevisions)
    throw new ToolError(
      'UNSUPPORTED',
      'A live site shows a revision only by restoring it, which a stage or a batch must not do. Restore it on the site with publish: false, or set AUTOMAD_THEMES_PATH to the packages folder of the site or of a fresh copy.',
    );
  const edit = await editDocument(site, page, { ...inPlace(page), [AWAITS_REVISION]: id }, args.publish);
  const step: RevisionStep = { ...edit.step!, restores: { id, time } };
  const plan = await editPlanWith(site, { ...edit, step }, { summary, extra: {} });
  return {
    ...plan,
    async reply(done, call) {
      const reply = await plan.reply(done, call);
      const [{ after, restoreNotes = [] }] = done as [RevisionStep];
      const notes = [...restoreNotes, ...(reply.notes ?? [])];
      const diff = await diffBetween(site, page.ref, page.fields, currentFields(after));
      return { ...reply, notes: notes.length > 0 ? notes : undefined, diff };
    },
  };
}
