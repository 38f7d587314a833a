import { RECENT } from '../../backend/documents.js';
import type { MediaFile } from '../../backend/media.js';
import { dataOf, typeOf, walkBlocks } from '../../content/blocks.js';
import { changeVisibleText, type StoredText, visibleText } from '../../content/visible-text.js';
import { componentsIn, type Fields, isPage, type PageUrl, textOf } from '../../model/document.js';
import { SHARED_FOLDER } from '../../model/media-files.js';
import { filesFolder } from '../../model/moves.js';
import type { MediaStep } from '../../steps/media-change.js';
import type { AutomadSite } from '../../steps/site.js';
import type { Scanned } from './find-in-site.js';
import type { Search } from './search-scope.js';

// A gallery's captions are stored beside its photos, not in the page.

export interface CaptionHit {
  /** Undefined for a shared file. */
  url?: PageUrl;
  file: MediaFile;
  matches: RegExpExecArray[];
}

const shownFiles = new WeakMap<Fields, string[]>();

function galleryFilesIn(fields: Fields): string[] {
  const files =
    shownFiles.get(fields) ??
    [...Object.values(fields), ...componentsIn(fields)]
      .flatMap(walkBlocks)
      .flatMap(({ block }) =>
        /^(gallery|imageSlideshow)$/.test(typeOf(block)) ? dataOf(block)['files'] : [],
      )
      .map((file) => textOf(file));
  shownFiles.set(fields, files);
  return files;
}

/** Listing a folder costs a request, so only those are read from which a gallery or slideshow takes photos. */
async function galleryFolders(
  { backend }: AutomadSite,
  scanned: Scanned[],
): Promise<(PageUrl | undefined)[]> {
  const urls = new Set<PageUrl | undefined>();
  const paths = new Set<string>();
  for (const { ref, document } of scanned)
    for (const file of galleryFilesIn(document.fields)) {
      if (file.startsWith('/')) paths.add(file.slice(0, file.lastIndexOf('/') + 1));
      else if (isPage(ref)) urls.add(ref);
    }
  if (paths.delete(SHARED_FOLDER)) urls.add(undefined);
  if (paths.size > 0)
    for (const page of await backend.listPages(RECENT)) if (paths.has(filesFolder(page))) urls.add(page.url);
  return [...urls];
}

function storedCaption({ caption }: MediaFile): StoredText {
  return { source: caption, role: 'plain', escaping: 'once' };
}

export async function findInCaptions(
  site: AutomadSite,
  { query, place }: Search,
  scanned: Scanned[],
): Promise<CaptionHit[]> {
  const captioned: Omit<CaptionHit, 'matches'>[] = [];
  for (const url of place === 'links' ? [] : await galleryFolders(site, scanned))
    for (const file of await site.backend.media.list(url)) if (file.caption) captioned.push({ url, file });
  if (captioned.length === 0) return [];
  return query
    .guarded(
      () =>
        captioned.map((one) => ({ ...one, matches: query.matches(visibleText(storedCaption(one.file))) })),
      captioned.length,
    )
    .filter(({ matches }) => matches.length > 0);
}

/** Undefined when the caption stays the same. */
export function captionStep(
  { url, file, matches }: CaptionHit,
  { query }: Search,
  replacement: string,
): MediaStep | undefined {
  const changes = matches.map((match) => query.change(match, replacement));
  const caption = changeVisibleText(storedCaption(file), changes).trim();
  if (caption === file.caption) return undefined;
  const { name, size } = file;
  return { kind: 'media', url, name, before: { size, caption: file.caption }, after: { size, caption } };
}
