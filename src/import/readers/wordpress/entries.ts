import { unescape } from 'node:querystring';
import type { Call } from '../../../common/call.js';
import type { Located } from '../../../workspace/workspace.js';
import type { LocalFiles } from '../../local-files.js';
import { Losses } from '../../losses.js';
import type { Entry, Source } from '../../source.js';
import { append, dateOf, plainText } from '../../text.js';
import { OldSite } from './addresses.js';
import { type Export, type Item, readExportFile, SEO_DESCRIPTION } from './export-file.js';
import { expanded } from './markup.js';
import { partsOf } from './parts.js';

const PAGE_BREAK = '<!--nextpage-->';
const DATE_IN_PATH = /\/\d{4}(\/\d\d){0,2}(?=\/.)/;

function metaOf({ meta }: Item, wanted: string): string[] {
  return meta.flatMap(([key, value]) => (key === wanted ? value : []));
}

function oldUrlsOf(item: Item): string[] {
  const link = URL.parse(item.link ?? '');
  const byId = `${item['wp:post_type'] === 'page' ? 'page_id' : 'p'}=${item['wp:post_id']}`;
  if (!link || link.search) return [`${link?.pathname ?? '/'}?${byId}`];
  const former = metaOf(item, '_wp_old_slug').map((slug) =>
    link.pathname.replace(/[^/]+(?=\/?$)/, () => slug),
  );
  // WordPress answers to every slug and date that a post has had.
  const dates = metaOf(item, '_wp_old_date').map((date) => `/${date.replaceAll('-', '/')}`);
  const redated = [link.pathname, ...former].flatMap((path) =>
    dates.map((date) => path.replace(DATE_IN_PATH, ({ length }) => date.slice(0, length))),
  );
  const laterPages = (item.content?.includes(PAGE_BREAK) ? item.content.toString().split(PAGE_BREAK) : [])
    .slice(1)
    .map((_text, at) => link.pathname.replace(/\/?$/, (slash) => `/${at + 2}${slash}`));
  return [...new Set([link.pathname, ...former, ...redated, ...laterPages, `/?${byId}`])];
}

function reportLeftOut(item: Item, title: string, losses: Losses): void {
  const { where, comments, otherMeta, terms } = item;
  for (let count = 0; count < comments; count++) losses.add('comments', where, `on ${title}`);
  if (item['wp:post_password']) losses.add('password', where, title);
  if (item['wp:status'] === 'future') losses.add('scheduled', where, title);
  if (item['wp:is_sticky'] === '1') losses.add('field', where, `sticky: ${title}`);
  for (const key of otherMeta) losses.add('field', where, key);
  for (const [taxonomy, name] of terms)
    if (!/^(category|(post_)?tag)$/.test(taxonomy)) losses.add('field', where, `${taxonomy}: ${name}`);
}

function entryOf(item: Item, key: string, site: OldSite, losses: Losses): Entry {
  const { where, terms, meta } = item;
  const slug = unescape(item['wp:post_name'] ?? '');
  const title = plainText(item.title ?? '') || (/\D/.test(slug) ? slug.replaceAll('-', ' ') : 'Untitled');
  const names = (taxonomy: RegExp): string[] =>
    terms.flatMap(([domain, name]) =>
      taxonomy.test(domain) && name !== 'Uncategorized' ? plainText(name) : [],
    );
  const date = [item['wp:post_date'], item['wp:post_date_gmt']].find((one) => one && !one.startsWith('0000'));
  // SEO plugins fill their variables in when they show the page.
  const description = meta.find(
    ([name, value]) => SEO_DESCRIPTION.test(name) && value && !/%\w+%|#post_/.test(value),
  );
  const [coverId] = metaOf(item, '_thumbnail_id');
  const cover = coverId ? site.picture(coverId) : undefined;
  return {
    keys: [key],
    where,
    kind: item['wp:post_type'] === 'page' ? 'page' : 'post',
    title,
    slug: slug || title,
    date: dateOf(date ?? '', where, losses),
    tags: [...new Set(names(/^(category|(post_)?tag)$/))],
    categories: names(/^category$/),
    excerpt: plainText(item['excerpt:encoded'] ?? '') || undefined,
    description: description && plainText(description[1]),
    cover,
    isDraft: !/^(publish|private)$/.test(item['wp:status'] ?? ''),
    isPrivate: item['wp:status'] === 'private' || Boolean(item['wp:post_password']),
    oldUrls: oldUrlsOf(item),
    extra: {},
    isEmpty: !cover && !item.content?.length,
    content(relink) {
      // Only here, since an entry that an earlier run has made loses nothing in this one.
      reportLeftOut(item, title, losses);
      if (Number(coverId) > 0 && !cover)
        losses.add('missing_file', where, `featured image ${coverId} is not in the export`);
      const context = {
        item,
        site,
        lose: (kind, detail) => losses.add(kind, where, detail),
      } satisfies Parameters<typeof expanded>[1];
      const html = expanded(item.content?.toString() ?? '', context);
      item.content = undefined;
      return partsOf(html, relink, context);
    },
  };
}

/** Pages in the order of their tree, and then the posts, newest first. */
function arranged(items: Map<Entry, Item>, site: OldSite): Entry[] {
  const children = new Map<Entry | undefined, Entry[]>();
  const all = [...items.keys()];
  const order = (entry: Entry): number => Number(items.get(entry)!['wp:menu_order']) || 0;
  const pages = all.filter(({ kind }) => kind === 'page');
  for (const page of pages.sort((a, b) => order(a) - order(b) || a.title.localeCompare(b.title, 'en'))) {
    const parent = site.entries.get(items.get(page)!['wp:post_parent'] ?? '');
    let above = parent;
    while (above && above !== page) above = above.parent;
    if (parent?.kind === 'page' && !above) page.parent = parent;
    append(children, page.parent, page);
  }
  const below = (parent?: Entry): Entry[] =>
    (children.get(parent) ?? []).flatMap((page) => [page, ...below(page)]);
  const posts = all.filter(({ kind }) => kind === 'post');
  return [
    ...below(),
    ...posts.sort(
      (a, b) => Number((b.date ?? '') > (a.date ?? '')) - Number((b.date ?? '') < (a.date ?? '')),
    ),
  ];
}

export async function readWordPress(
  files: Located[],
  local: LocalFiles,
  mediaFolder: string | undefined,
  call: Call,
): Promise<Source> {
  const data: Export = { items: [], homes: [], authors: 0 };
  for (const file of files) await readExportFile(file, data, call);
  const losses = new Losses();
  const site = new OldSite(data, local, mediaFolder);
  const items = new Map<Entry, Item>();
  const seen = new Map<string, Item>();
  for (const item of data.items) {
    const { where, 'wp:post_type': type = 'post', 'wp:post_id': id = '', 'wp:status': status } = item;
    if (type === 'attachment' || type === 'wp_block') continue;
    // The titles of other types, such as a form's messages, can name people.
    if (type !== 'post' && type !== 'page') losses.add('other_item', where, type);
    else if (status === 'trash' || status === 'auto-draft')
      losses.add('trashed', where, plainText(item.title ?? ''));
    else {
      // Real exports repeat an id, for the same item or for another.
      let key = `${site.host} ${type} ${id}`;
      const isSame = (other: Item | undefined): boolean =>
        other?.title === item.title && other?.['wp:post_name'] === item['wp:post_name'];
      if (seen.has(key) && !isSame(seen.get(key))) key += ` ${item['wp:post_name']} ${item.title}`;
      if (seen.has(key)) losses.add('duplicate', where, plainText(item.title ?? ''));
      else {
        seen.set(key, item);
        const entry = entryOf(item, key, site, losses);
        items.set(entry, item);
        site.add(id, entry);
      }
    }
  }
  if (data.authors > 0) losses.add('field', files[0]!.path, 'the names of the authors');
  return {
    format: 'WordPress',
    entries: arranged(items, site),
    losses,
    locate: (address, from, isImage) => site.locate(address, from, isImage),
    reportUnused() {
      for (const { where, 'wp:attachment_url': url = '' } of site.unused)
        losses.add('unused_file', where, url);
    },
  };
}
