import { posix } from 'node:path';
import { slug as slugOf } from 'github-slugger';
import type { AtomicPlan, Planning } from '../../changes/plan.js';
import { ToolError } from '../../common/errors.js';
import { escapeRegExp } from '../../common/find-replace.js';
import { type DownloadRules, downloadPublic } from '../../common/public-download.js';
import { folded } from '../../import/local-files.js';
import type { LossKind } from '../../import/losses.js';
import { openSource } from '../../import/readers/open-source.js';
import { type ImportedFile, inTurns, Relinker } from '../../import/relinker.js';
import { type ImportSummary, listOfNew, reportOf } from '../../import/report.js';
import { type SavedRules, saveRules, type ServerRule } from '../../import/server-rules.js';
import { type Entry, isPublic, type Source } from '../../import/source.js';
import { uploadFolder } from '../../workspace/upload-folder.js';
import { LARGEST_FILE_BYTES } from '../../workspace/workspace.js';
import { docsFolder, findCollection, listEntries, type PlacedCollection } from '../content/collections.js';
import { withFrontmatter } from '../content/frontmatter-edit.js';
import { readFrontmatter } from '../content/frontmatter.js';
import type { ProjectChanges } from '../project/changes.js';
import { docsRouteOf } from '../project/places.js';
import { type KrateProject, POLICY_FILE } from '../project/project.js';
import type { Sources } from '../project/sources.js';
import { editConfig } from '../refactor/follow-config.js';
import { filePlan } from './replies.js';
import { entryData } from '../import/entry-data.js';
import { markdownOf } from '../import/markdown.js';

const PUBLISHED_TYPES =
  /^(jpe?g|png|gif|webp|avif|svg|ico|pdf|zip|mp[34]|m4[av]|ogg|wav|mov|webm|docx?|xlsx?|pptx?|od[pst]|epub)$/;
const LONGEST_NAME = 80;

export interface ImportContentArguments {
  path: string;
  collection: string;
  media_path?: string;
  redirect?: boolean;
}

export interface ImportContentReply extends ImportSummary {
  collection: string;
  entries: number;
  redirects?: number;
  server_rules?: SavedRules;
}

function plainName(text: string): string {
  const words = text
    .normalize('NFKD')
    .replace(/(?<=[a-z])\p{M}+/giu, '')
    .normalize()
    .replace(/[\s._-]+/g, ' ');
  return slugOf(words.slice(0, LONGEST_NAME).trim()).replace(/-+/g, '-').replace(/^-|-$/g, '') || 'untitled';
}

function fileName(name: string): string {
  const { name: stem, ext } = posix.parse(name);
  if (PUBLISHED_TYPES.test(ext.slice(1).toLowerCase())) return plainName(stem) + ext.toLowerCase();
  throw new ToolError('VALIDATION', 'It is no image, recording or document.');
}

/** Krate hands drafts to a page like any entry, so only pages that look at the flag keep them out of sight. */
function hidesDrafts(sources: Sources, { name, fields }: PlacedCollection): boolean {
  const reads = new RegExp(`getCollection\\(\\s*["'\`]${escapeRegExp(name)}["'\`]`);
  const scripts = sources
    .paths()
    .flatMap((path) => (/\.([jt]sx?|mdx)$/.test(path) && sources.text(path)) || []);
  return 'draft' in fields && scripts.every((text) => !reads.test(text) || /\bdraft\b/.test(text));
}

/** An entry that has a post's slug, and its title or its date, is that post from an earlier run. */
function slugsFor(
  project: KrateProject,
  { dir }: PlacedCollection,
  { losses }: Source,
  entries: Entry[],
  nests: boolean,
): { slugs: Map<Entry, string>; fresh: Entry[] } {
  const stored = new Map(listEntries(project.workspace, dir).map(({ slug, path }) => [folded(slug), path]));
  const [slugs, fresh, taken] = [new Map<Entry, string>(), [] as Entry[], new Set<string>()];
  const pathOf = ({ parent, slug }: Entry): string =>
    posix.join(nests && parent ? pathOf(parent) : '', plainName(slug));
  for (const entry of entries) {
    const isOthers = (slug: string): boolean => {
      const path = stored.get(slug);
      const values = path && Object.values(readFrontmatter(project.workspace.read(path).toString()).data);
      return (
        taken.has(slug) ||
        (!!values &&
          !values.includes(entry.title) &&
          !(entry.date?.includes('T') && values.includes(entry.date)))
      );
    };
    const wanted = pathOf(entry);
    let slug = wanted;
    for (let number = 1; isOthers(slug); number++) slug = `${wanted}-${number}`;
    taken.add(slug);
    slugs.set(entry, slug);
    if (stored.has(slug)) continue;
    fresh.push(entry);
    if (slug !== wanted) losses.add('renamed', entry.where, `${wanted} is now ${slug}`);
  }
  return { slugs, fresh };
}

/** Paths go into the config. What has a query, or stands for many files, is left to the web server. */
async function keepOldAddresses(
  changes: ProjectChanges,
  wanted: ServerRule[],
): Promise<Pick<ImportContentReply, 'redirects' | 'server_rules'>> {
  const served = (await changes.after()).addresses();
  const free = [...new Map(wanted.toReversed().map((rule) => [rule.from, rule])).values()]
    .reverse()
    .filter(({ from }) => from.includes('?') || !served.serves(from.replace(/(.)\/$/, '$1')));
  const isPlain = ({ from, withSizes }: ServerRule): boolean => !withSizes && !/[?:*]/.test(from);
  const rules = free
    .filter(isPlain)
    .map(({ from, to }) => ({ source: from, destination: to, permanent: true }));
  const failure = 'its redirects are no list that could be added to. Pass redirect: false.';
  if (rules.length > 0) await editConfig(changes, (editor) => editor.append('redirects', rules), failure);
  return {
    redirects: rules.length || undefined,
    server_rules: saveRules(
      changes.before.project.settings.stateFolder,
      free.filter((rule) => !isPlain(rule)),
    ),
  };
}

export async function planImportContent(
  args: ImportContentArguments,
  project: KrateProject,
  planning: Planning & { changes: ProjectChanges },
  rules?: DownloadRules,
): Promise<AtomicPlan> {
  const { changes, now } = planning;
  const { mediaPath, stateFolder } = project.settings;
  const config = await project.config();
  const collection = findCollection(project.workspace, config, args.collection);
  const workspace = mediaPath ? uploadFolder(mediaPath, POLICY_FILE) : project.workspace;
  const source = await openSource(workspace, args, planning);

  const isDocs = collection.dir === docsFolder(project.workspace, config);
  const route = changes.before.addresses().detailPages.get(collection.name)?.route;
  const takesDrafts = isDocs || hidesDrafts(changes.before, collection);
  const wanted = source.entries.filter((entry) => {
    const isLeftOut = entry.folder !== 'bare' && !takesDrafts && !isPublic(entry);
    if (isLeftOut)
      source.losses.add(
        'not_imported',
        entry.where,
        `Not public, and the pages hide no draft: ${entry.title}`,
      );
    return !isLeftOut && entry.folder !== 'bare';
  });
  const { slugs, fresh } = slugsFor(project, collection, source, wanted, isDocs || !!route?.includes('...'));
  const urlOf = (entry: Entry): string | undefined => {
    const slug = slugs.get(entry);
    return (
      slug &&
      (isDocs
        ? docsRouteOf(slug, config)
        : posix.join(route ? posix.dirname(route) : `/${collection.name}`, slug))
    );
  };
  if (!isDocs && !route)
    changes.warnings.push(
      `No page shows the entries of ${collection.name} yet. Links between them lead to /${collection.name}/SLUG.`,
    );
  const addressOf = (entry: Entry, name: string): string =>
    `/media/${plainName(collection.name)}/${slugs.get(entry)}/${name}`;
  const download = async (url: string): Promise<Buffer> =>
    (await downloadPublic(url, planning.signal, rules)).bytes;
  const relinker = new Relinker(
    source,
    workspace,
    { urlOf, nameFor: fileName, addressOf, download, largestBytes: LARGEST_FILE_BYTES },
    planning,
  );

  const made = new Map<Entry, { text: string; files: ImportedFile[] }>();
  const done = await inTurns(fresh, relinker, planning, async (entry) => {
    const lose = (kind: LossKind, detail: string): void => source.losses.add(kind, entry.where, detail);
    const { relink, files } = relinker.for(entry);
    const body = markdownOf(await entry.content(relink));
    const found = entry.cover && (await relink(entry.cover.src, true));
    const cover = found === null ? undefined : (found ?? entry.cover?.src);
    const text = withFrontmatter(
      '',
      entryData(entry, collection.fields, { body, cover, now, lose }),
      body && `\n${body}\n`,
    );
    made.set(entry, { text, files: [...files.values()].sort((a, b) => (a.name < b.name ? -1 : 1)) });
  });
  const added = fresh.slice(0, done);
  if (done === wanted.length) source.reportUnused();

  const old: ServerRule[] = [];
  const rows = [];
  for (const entry of added) {
    const { text, files } = made.get(entry)!;
    const path = posix.join(collection.dir, `${slugs.get(entry)}.md`);
    await changes.create(path, text);
    rows.push({ from: entry.where, path, public: isPublic(entry) });
    for (const { name, blob, oldPath } of files) {
      const [address, file] = [addressOf(entry, name), posix.join(config.publicDir, addressOf(entry, name))];
      if (blob && !changes.current(file)) changes.writeBytes(file, planning.blobs.get(blob));
      if (oldPath && isPublic(entry)) old.push({ from: oldPath, to: address, withSizes: true });
    }
    if (isPublic(entry) && (isDocs || route))
      old.push(...entry.oldUrls.map((from) => ({ from, to: urlOf(entry)! })));
  }
  const reply: ImportContentReply = {
    source: source.format,
    collection: collection.name,
    entries: added.length,
    not_public: rows.filter((row) => !row.public).length || undefined,
    files: [...made.values()].flatMap(({ files }) => files).length || undefined,
    already_there: wanted.length - fresh.length || undefined,
    remaining: fresh.length - done || undefined,
    ...(args.redirect !== false && (await keepOldAddresses(changes, old))),
    ...reportOf(source, relinker, rows, stateFolder),
  };
  return {
    ...filePlan(changes, `Import ${added.length} entries from ${args.path}`, reply),
    diff: listOfNew(rows.map(({ path }) => path)),
  };
}
