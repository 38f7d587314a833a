import { ToolError } from '../../../common/errors.js';
import { sha256 } from '../../../common/hash.js';
import { bareEntry, type Entry, isPublic, type Source } from '../../../import/source.js';
import { RECENT } from '../../backend/documents.js';
import type { PageUrl } from '../../model/document.js';
import type { PageSummary } from '../../model/page-summary.js';
import { ancestorsOf, childUrl, lastSegment, PAGE_FILES, parentUrl } from '../../model/page-urls.js';
import { freeName, slugOf } from '../../model/slug.js';
import type { AutomadSite } from '../../steps/site.js';

const KEY_FORMAT = 1;

export interface Placing {
  /** The entries to make, parents first. They include the target, where the site lacks it. */
  fresh: Entry[];
  /** Of those, and of the entries that an earlier run has made. */
  urls: Map<Entry, PageUrl>;
  /** How many an earlier run has made. */
  already: number;
}

function hashes({ keys }: Entry): string[] {
  return keys.map((key) => sha256(key).slice(0, 16));
}

/** The field by which a later run knows the page, wherever it has moved. */
export function importKeyOf(entry: Entry): string {
  return [KEY_FORMAT, ...hashes(entry)].join('-');
}

/** Gives each entry its URL. A name that is taken gets a number. `home` is where the old site's pages go. */
export async function placeEntries(
  { backend }: AutomadSite,
  { entries, losses }: Source,
  pages: PageSummary[],
  { target, home }: { target: PageUrl; home: PageUrl },
): Promise<Placing> {
  const earlier = new Map<string, PageSummary>();
  for (const page of pages.toReversed()) {
    const { importKey = '', url } = page;
    const [format, ...keys] = importKey.split('-');
    if (Number(format) > KEY_FORMAT)
      throw new ToolError('UNSUPPORTED', `A newer Sitewright imported ${url}. Upgrade to import again.`);
    for (const key of keys) earlier.set(key, page);
  }
  const onSite = new Set(pages.map(({ url }) => url));
  const taken = new Map<PageUrl, Set<string>>();
  const fresh: Entry[] = [];
  const urls = new Map<Entry, PageUrl>();

  async function place(entry: Entry, parent: PageUrl, wanted: string = slugOf(entry.slug)): Promise<PageUrl> {
    if (!taken.has(parent))
      taken.set(parent, new Set(onSite.has(parent) ? await backend.takenNames(parent, RECENT) : PAGE_FILES));
    const name = freeName(wanted, taken.get(parent)!);
    const url = childUrl(parent, name);
    if (name !== wanted) losses.add('renamed', entry.where, `${childUrl(parent, wanted)} is now ${url}`);
    taken.get(parent)!.add(name);
    fresh.push(entry);
    urls.set(entry, url);
    return url;
  }

  for (const entry of entries) {
    const page = hashes(entry)
      .map((key) => earlier.get(key))
      .find(Boolean);
    if (!page) continue;
    urls.set(entry, page.url);
    // New entries below a page that visitors do not get are out of sight too.
    entry.isPrivate ||= !page.open;
  }
  const already = urls.size;
  // The old list of posts is the one that the site has, and no second, blank page in its menu.
  const oldList = entries.find(
    (entry) =>
      entry.isEmpty &&
      entry.kind === 'page' &&
      !entry.parent &&
      isPublic(entry) &&
      childUrl(home, slugOf(entry.slug)) === target,
  );
  if (oldList && !urls.has(oldList) && onSite.has(target)) urls.set(oldList, target);
  // A folder needs a page only for what is new in it.
  const needed = new Set<Entry | undefined>();
  for (const entry of entries.toReversed())
    if (!urls.has(entry) && (entry.folder !== 'bare' || needed.has(entry)))
      needed.add(entry).add(entry.parent);
  const waiting = entries.filter((entry) => !urls.has(entry) && needed.has(entry));
  const hasPosts = waiting.some(({ kind, parent }) => kind === 'post' && !parent);
  const missing = [...ancestorsOf(target), target].filter(
    (url) => !onSite.has(url) && (hasPosts || url === home),
  );
  for (const url of missing) {
    const [parent, name] = [parentUrl(url), lastSegment(url)];
    // The old site may have had this very page.
    const own = waiting.find(
      (entry) =>
        !entry.parent &&
        !entry.isDraft &&
        !entry.isPrivate &&
        (entry.kind === 'page'
          ? parent === home && slugOf(entry.slug) === name
          : entry.folder === 'index' && url === target),
    );
    const entry = own ?? bareEntry(name, `target ${url}`, url);
    if (own && url === target) own.folder = 'index';
    if (slugOf(name) !== name || (await place(entry, parent, name)) !== url)
      throw new ToolError(
        'VALIDATION',
        `No page can be made at ${url}. Pass another target_url, such as /blog.`,
      );
  }
  for (const entry of waiting)
    if (!urls.has(entry))
      await place(entry, entry.parent ? urls.get(entry.parent)! : entry.kind === 'page' ? home : target);
  return { fresh, urls, already };
}
