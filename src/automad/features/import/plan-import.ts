import type { AtomicPlan, Planning, Step } from '../../../changes/plan.js';
import { firstFew } from '../../../common/paging.js';
import { openSource } from '../../../import/readers/open-source.js';
import { inTurns, Relinker } from '../../../import/relinker.js';
import { type ImportSummary, listOfNew, reportOf } from '../../../import/report.js';
import { type Entry, isPublic } from '../../../import/source.js';
import { type DownloadRules, downloadPublic } from '../../../common/public-download.js';
import { uploadFolder } from '../../../workspace/upload-folder.js';
import { currentFields, type PageUrl, stateOf, textOf } from '../../model/document.js';
import { LARGEST_MEDIA_BYTES } from '../../model/media-files.js';
import { ancestorsOf } from '../../model/page-urls.js';
import { pageUrl } from '../../steps/open-document.js';
import { SiteRehearsal } from '../../steps/rehearsal.js';
import { type AutomadSite, POLICY_FILE } from '../../steps/site.js';
import { createdUrl, type CreateStep } from '../../steps/tree-steps.js';
import { nameForNewFile } from '../media/file-names.js';
import { counted } from '../review/markup.js';
import { lookFor } from './looks.js';
import { keepOldAddresses, type RedirectSummary } from './old-addresses.js';
import { type ImportedPage, importedPage } from './page-steps.js';
import { placeEntries } from './places.js';

const LISTED = 12;

export interface ImportArguments {
  path: string;
  target_url?: string;
  media_path?: string;
  redirect?: boolean;
  template?: string;
}

export interface ImportPreview extends ImportSummary, RedirectSummary {
  posts: number;
  pages: number;
  target_url: PageUrl;
}

export interface ImportReply extends ImportPreview {
  ok: boolean;
  /** Pages that the site said it had stored, and does not show as they were sent. */
  not_stored?: string[];
}

/** One listing tells whether each page was stored, since Automad writes a page whole or not at all. */
async function notStored({ backend }: AutomadSite, done: Step[]): Promise<string[] | undefined> {
  const listed = new Map((await backend.listPages()).map((page) => [page.url, page]));
  const isStored = (step: CreateStep): boolean => {
    const [page, fields] = [listed.get(createdUrl(step)), currentFields(step.versions)];
    const isDraft = stateOf(step.versions) !== 'published';
    return (
      !!page &&
      isDraft === (page.state !== 'published') &&
      (fields['url'] ? page.hidden : page.importKey === textOf(fields['importKey']))
    );
  };
  return firstFew(
    (done as CreateStep[]).flatMap((step) =>
      step.kind !== 'page-create' || isStored(step) ? [] : createdUrl(step),
    ),
    LISTED,
  );
}

export async function planSiteImport(
  args: ImportArguments,
  site: AutomadSite,
  planning: Planning,
  rules?: DownloadRules,
): Promise<AtomicPlan<Step, ImportReply, ImportPreview>> {
  const { backend, settings } = site;
  const target = pageUrl(args.target_url ?? '/blog');
  const workspace = uploadFolder(settings.mediaPath, POLICY_FILE);
  const [pages, { i18n }, types, version] = await Promise.all([
    backend.listPages(),
    backend.facts(),
    backend.media.allowedTypes(),
    backend.version(),
  ]);
  // With language routing, the top level holds languages.
  const home = i18n ? (ancestorsOf(target)[1] ?? target) : '/';
  const postLook = await lookFor(site, pages, { parent: target, usual: 'post', given: args.template });
  const pageLook = await lookFor(site, pages, { parent: home, usual: 'page' }).catch(() => postLook);

  const source = await openSource(workspace, args, planning);
  const { fresh, urls, already } = await placeEntries(site, source, pages, { target, home });
  const live = settings.source.type === 'live' ? settings.source : undefined;
  const relinker = new Relinker(
    source,
    workspace,
    {
      urlOf: (entry) => urls.get(entry),
      nameFor: (name) => nameForNewFile(name, undefined, types),
      largestBytes: LARGEST_MEDIA_BYTES,
      addressOf: (_entry, name) => name,
      download: async (url) => (await downloadPublic(url, planning.signal, rules, live)).bytes,
    },
    planning,
  );
  const imported = new Map<Entry, ImportedPage>();
  const done = await inTurns(fresh, relinker, planning, async (entry) => {
    const look = entry.kind === 'page' || entry.folder ? pageLook : postLook;
    imported.set(
      entry,
      await importedPage({ site, source, relinker, version }, entry, urls.get(entry)!, look),
    );
  });
  const added = fresh.slice(0, done);
  if (already === 0 && done === fresh.length) source.reportUnused();

  const rehearsal = new SiteRehearsal(site, planning, { inOrder: true });
  for (const entry of added) {
    const { create, uploads } = imported.get(entry)!;
    for (const step of [create, ...uploads]) await rehearsal.add(step);
    if (!entry.isDraft && !entry.isPrivate && !isPublic(entry))
      source.losses.add('hidden_parent', entry.where, urls.get(entry)!);
  }
  const files = new Map(added.map((entry) => [entry, imported.get(entry)!.files]));
  const kept =
    args.redirect === false ? undefined : await keepOldAddresses(rehearsal.shown, source, urls, files);
  for (const step of kept?.steps ?? []) await rehearsal.add(step);

  const rows = added.map((entry) => ({ from: entry.where, url: urls.get(entry)!, public: isPublic(entry) }));
  const posts = added.filter(({ kind, folder }) => kind === 'post' && !folder).length;
  const preview: ImportPreview = {
    source: source.format,
    posts,
    pages: added.length - posts,
    target_url: target,
    not_public: rows.filter((row) => !row.public).length || undefined,
    files: [...files.values()].flat().length || undefined,
    already_there: already || undefined,
    remaining: fresh.length - done || undefined,
    ...kept?.summary,
    ...reportOf(source, relinker, rows, settings.stateFolder),
  };
  const foresight = await rehearsal.result();
  return {
    summary: `Import ${counted(posts, 'post')} and ${counted(preview.pages, 'page')} from ${args.path}`,
    target,
    preview,
    diff: listOfNew(rows.map((row) => `${row.url}${row.public ? '' : ' (not public)'}`)),
    steps: foresight.steps,
    foresight,
    async reply(steps) {
      const lost = steps.length > 0 && backend.behindDrafts ? await notStored(site, steps) : undefined;
      return { ok: !lost, ...preview, not_stored: lost };
    },
  };
}
