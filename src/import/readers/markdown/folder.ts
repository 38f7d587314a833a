import { statSync } from 'node:fs';
import { posix } from 'node:path';
import type { Call } from '../../../common/call.js';
import { ToolError } from '../../../common/errors.js';
import { sha256 } from '../../../common/hash.js';
import { isRecord } from '../../../common/records.js';
import type { Located, Workspace } from '../../../workspace/workspace.js';
import type { LocalFiles } from '../../local-files.js';
import { Losses } from '../../losses.js';
import { bareEntry, type Entry, type Source } from '../../source.js';
import { append, dateOf, isRemote, plainText } from '../../text.js';
import { Notes } from './addresses.js';
import { partsOf } from './body.js';
import { FrontMatter, readSplit } from './front-matter.js';
import { type Layout, layoutOf } from './layout.js';
import { optsIn, Publishing, saysDraft } from './publishing.js';

export const MARKDOWN_FILE = /\.(md|mdx|markdown|mdown)$/i;
const OTHER_TEXT = /\.(html?|adoc|asciidoc|org|rst|textile|ipynb|[rq]md|mdoc|mkdn?|astro|canvas)$/i;
const ATTACHMENT = /\.(jpe?g|png|gif|webp|avif|svg|heic|pdf|mp[34]|m4a|mov|webm|zip|docx?|xlsx?|pptx?)$/i;
const DATED = /^(\d{4}-\d\d?-\d\d?)[-_ ]+(?=.)|^(\d{4}-\d\d-\d\d)$/;
const INDEX = /^_?index$/i;
/** These are the target itself. */
const POSTS = /^(_?posts?|_?drafts|blog)$/i;

interface Note extends Entry {
  weight: number;
  optsIn: boolean;
}

interface Reading {
  workspace: Workspace;
  publishing: Publishing;
  layout: Layout;
  notes: Notes;
  losses: Losses;
  now: Date;
}

/** The folders above a file that become pages, and its own name, which for an index is that of its folder. */
function placeOf(inside: string): { folders: string[]; name: string; isIndex: boolean } {
  const parts = inside.replace(MARKDOWN_FILE, '').split('/');
  const isIndex = INDEX.test(parts.at(-1)!);
  if (isIndex) parts.pop();
  const name = isIndex && parts.length === 1 && POSTS.test(parts[0]!) ? '' : (parts.pop() ?? '');
  // Jekyll's posts are one list, however they are filed.
  const folders = parts.some((part) => /^_(posts|drafts)$/.test(part))
    ? []
    : parts.slice(POSTS.test(parts[0] ?? '') ? 1 : 0);
  return { folders, name, isIndex };
}

function coverOf(matter: FrontMatter): Entry['cover'] {
  const given = [
    matter.take(
      'cover',
      'coverimage',
      'featuredimage',
      'featureimage',
      'heroimage',
      'image',
      'images',
      'banner',
      'thumbnail',
    ),
  ].flat(3)[0];
  const inner = new FrontMatter(isRecord(given) ? given : { src: given });
  const src = inner.text('src', 'image', 'url', 'path')?.replace(/^!?\[\[|\]\]$/g, '');
  return src
    ? { src, alt: inner.text('alt') ?? matter.text('imagealt', 'coveralt', 'heroimagealt', 'alt') ?? '' }
    : undefined;
}

function entryOf(path: string, { workspace, publishing, layout, notes, losses, now }: Reading): Note {
  const inside = posix.relative(layout.content, path);
  const { name, isIndex } = placeOf(inside);
  const split = readSplit(workspace, path);
  const matter = new FrontMatter({ ...split.data });
  const [prefix = '', day, onlyDay] = DATED.exec(name) ?? [];
  const stem = name.slice(onlyDay ? 0 : prefix.length);
  const [line = '', heading] = /^\s*# +(.*)/.exec(split.body) ?? [];
  const headed = heading && plainText(heading.replace(/ #+\s*$|[*`]|\]\([^()]*\)|\[(?=[^[\]]*\]\()/g, ''));
  const title = matter.text('title') || headed || stem.replace(/(?<=\D)[-_]+/g, ' ').trim() || 'Index';
  // The page shows its title itself.
  let body = Buffer.from(headed === title ? split.body.slice(line.length) : split.body);

  const date = dateOf(
    matter.text('date', 'pubdate', 'publishdate', 'publishedat', 'created') ?? day ?? onlyDay ?? '',
    path,
    losses,
  );
  const [starts, ends] = [matter.text('publishdate') ?? date, matter.text('expirydate')].map((one) =>
    Date.parse(one ?? ''),
  );
  const isAhead = starts! > now.getTime();
  if (isAhead) losses.add('scheduled', path, title);
  const hasPassword = matter.take('password') !== undefined;
  if (hasPassword) losses.add('password', path, title);
  const status = [matter.text('status'), matter.text('visibility')].join(' ');
  const isDraft = saysDraft(matter);
  const reason = publishing.reasonToHide(path, isDraft);
  if (reason) losses.add('unpublished', path, reason);
  const hides = [
    isDraft,
    reason !== undefined,
    /draft|pending|unpublished/i.test(status),
    isAhead || ends! < now.getTime(),
    layout.isDraft(path),
  ];
  const words = layout.generator === 'jekyll' ? /\s*,\s*|\s+/ : /,/;
  const categories = matter.list(words, 'categories').concat(matter.list(/,/, 'category'));
  const tags = [...categories, ...matter.list(words, 'tags', 'tag')].map((one) => one.replace(/^#/, ''));
  const slug = matter.text('slug')?.split('/').findLast(Boolean) ?? (stem || title);
  const aliases = matter.list(/,/, 'aliases', 'alias', 'redirectfrom');
  const own = matter.text('url', 'permalink');
  const entry = {
    // The second key knows a folder that has moved. A name and a title are not enough: other folders have them too.
    keys: [
      posix.join(workspace.root, path).normalize(),
      `${inside.normalize()} ${title} ${sha256(split.body)}`,
    ],
    optsIn: optsIn(split.data),
    where: path,
    kind: 'post' as const,
    folder: isIndex && name === '' ? ('index' as const) : undefined,
    title,
    slug,
    date,
    tags: [...new Set(tags)],
    categories,
    excerpt: matter.text('summary', 'excerpt'),
    description: matter.text('description'),
    cover: coverOf(matter),
    isDraft: hides.includes(true),
    isPrivate: matter.flag('private') === true || hasPassword || /private/i.test(status),
    isUnlisted: matter.flag('unlisted') ?? matter.flag('hidden'),
    oldUrls: [
      own ? posix.join('/', own) : layout.oldUrl({ inside, stem, slug, title, date, categories }),
      ...aliases.filter((one) => one.startsWith('/')),
    ].filter((url): url is string => !!url && !isRemote(own ?? '')),
    weight: Number(matter.text('weight', 'order', 'navorder')) || Infinity,
    extra: matter.rest,
    content(relink: Parameters<Entry['content']>[0]) {
      const markdown = body.toString();
      body = Buffer.alloc(0);
      return partsOf(markdown, path, relink, (kind, detail) => losses.add(kind, path, detail));
    },
  };
  notes.add(path, entry, aliases);
  return entry;
}

export async function readMarkdown(
  folder: string,
  files: Located[],
  local: LocalFiles,
  mediaFolder: string | undefined,
  call: Call & { now: Date },
): Promise<Source> {
  const losses = new Losses();
  const layout = layoutOf(folder, local.workspace);
  const notes = new Notes(layout, local, mediaFolder);
  const { workspace } = local;
  const publishing = new Publishing(layout, workspace);
  const read: Note[] = [];
  const attachments: string[] = [];
  for (const [at, { path, real }] of files.entries()) {
    if (at % 100 === 0) await new Promise(setImmediate);
    call.signal.throwIfAborted();
    call.progress(at + 1, files.length, 'Reading');
    if (/(^|\/)\./.test(posix.relative(folder, path))) continue;
    if (!MARKDOWN_FILE.test(path)) {
      if (!layout.isContent(path)) continue;
      if (OTHER_TEXT.test(path)) losses.add('not_imported', path, 'not Markdown');
      if (ATTACHMENT.test(path)) attachments.push(path);
    } else if (publishing.isTemplate(path)) losses.add('other_item', path, 'a template');
    else if (statSync(real).size === 0) losses.add('other_item', path, 'an empty file');
    else if (files.length > 1 && !layout.isContent(path))
      losses.add('other_item', path, posix.basename(path));
    else read.push(entryOf(path, { workspace, publishing, layout, notes, losses, now: call.now }));
  }
  if (read.length === 0)
    throw new ToolError(
      'VALIDATION',
      `${layout.content || '.'} holds no Markdown. Pass the folder that has the posts.`,
    );

  // Once a vault marks the notes to publish, the others are its owner's alone.
  if ((layout.generator ?? 'obsidian') === 'obsidian' && read.some((note) => note.optsIn))
    for (const note of read.filter((one) => !one.optsIn && !one.isDraft)) {
      note.isDraft = true;
      losses.add('unpublished', note.where, 'other notes have "publish: true"');
    }

  const placed = read
    .sort((a, b) => a.weight - b.weight || (b.date ?? '').localeCompare(a.date ?? ''))
    .map((entry) => ({ entry, ...placeOf(posix.relative(layout.content, entry.where)) }));
  // A folder's page is its index, or else a file of its name beside it.
  const folders = new Map<string, Entry>(
    placed
      .toSorted((a, b) => Number(a.isIndex) - Number(b.isIndex))
      .map(({ entry, folders: above, name }) => [[...above, name].join('/'), entry]),
  );
  const children = new Map<Entry | undefined, Entry[]>();
  const put = (entry: Entry, above: string[]): void => {
    const key = above.join('/');
    if (key && !folders.has(key)) {
      folders.set(key, bareEntry(above.at(-1)!, `${layout.id} ${key}/`, posix.dirname(entry.where)));
      put(folders.get(key)!, above.slice(0, -1));
    }
    entry.parent = key ? folders.get(key) : undefined;
    append(children, entry.parent, entry);
  };
  for (const { entry, folders: above } of placed) put(entry, above);
  const below = (parent?: Entry): Entry[] =>
    (children.get(parent) ?? []).flatMap((entry) => {
      const inner = below(entry);
      // A folder of drafts shows no name.
      if (entry.folder === 'bare')
        entry.isDraft = inner.every(({ isDraft, isPrivate }) => isDraft || isPrivate);
      return [entry, ...inner];
    });
  return {
    format: 'Markdown',
    entries: below(),
    losses,
    locate: (address, from, isImage) => notes.locate(address, from, isImage),
    reportUnused() {
      for (const path of attachments)
        if (!notes.used.has(path)) losses.add('unused_file', path, posix.basename(path));
    },
  };
}
