import { existsSync, mkdirSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import pLimit from 'p-limit';
import type { BlobId } from '../../../changes/blobs.js';
import type { Call } from '../../../common/call.js';
import { type Content, contentOfFile, piecesOf } from '../../../common/content.js';
import { ToolError } from '../../../common/errors.js';
import type { MediaStore } from '../../backend/media.js';
import { asStored, readable, type Versions } from '../../model/document.js';
import { mediaFolder } from '../../model/media-files.js';
import { lastSegment } from '../../model/page-urls.js';
import { whyNoCopy } from '../../steps/media-change.js';
import type { Files } from '../sync/baseline.js';
import { FETCHED_AT_ONCE, type FileHashes } from '../sync/file-hashes.js';
import type { PageCopy, SiteCopy } from '../sync/site-copy.js';

const WRITTEN_AT_ONCE = 16;

/** The paths come from the site, which must not choose where on this computer is written. */
function inside(root: string, path: string): string {
  if (/(^|[\\/])\.\.([\\/]|$)/.test(path))
    throw new ToolError('FORBIDDEN', `The site names the path ${path}, which leads out of its folder.`);
  return join(root, path);
}

/** The last backup goes once this one stands, so this one must outlast a power cut. */
export function writeNew(file: string, content: string | Content): Promise<void> {
  return writeFile(file, piecesOf(content), { flag: 'wx', flush: true });
}

/** After a failure the folder is removed, so nothing may still be writing to it. */
async function forEach<T>(items: T[], atOnce: number, work: (item: T) => Promise<void>): Promise<void> {
  let failure: { error: unknown } | undefined;
  await pLimit(atOnce).map(items, async (item) => {
    if (!failure) await work(item).catch((error: unknown) => (failure ??= { error }));
  });
  if (failure) throw failure.error;
}

function dataFileOf({ draft, published }: Versions): object {
  const known = readable(published);
  return { draft: draft ? asStored(draft) : [], published: known && asStored(known) };
}

/** Writes documents and order files into an empty folder, as Automad stores them. */
export async function writeDocuments(root: string, { pages, siteWide }: SiteCopy): Promise<void> {
  const files = new Map<string, unknown>([
    ['shared/data', dataFileOf(siteWide.shared!)],
    ['shared/components', dataFileOf(siteWide.components!)],
  ]);
  mkdirSync(join(root, 'shared'));
  for (const page of pages) {
    mkdirSync(inside(root, mediaFolder(page)), { recursive: true });
    files.set(`${mediaFolder(page)}data`, dataFileOf(page.versions));
    if (!page.parent) continue;
    const index = `${mediaFolder(page.parent)}index`;
    if (!files.has(index)) files.set(index, []);
    (files.get(index) as string[]).push(lastSegment(page.path));
  }
  await forEach([...files], WRITTEN_AT_ONCE, ([path, json]) =>
    writeNew(join(root, path), JSON.stringify(json, null, 4)),
  );
}

export interface FilesWritten {
  /** Without a page, the shared files. */
  files: Map<PageCopy | undefined, Files>;
  /** The paths of all that the site lists, copied or not. */
  listed: Set<string>;
  fetched: number;
  warnings: string[];
}

export interface FileOrigins {
  media: MediaStore;
  hashes: FileHashes;
  /** The files of the last backup, by their content. */
  atHand: Map<BlobId, string>;
  /** The folder of the last backup. */
  former: string;
}

export async function writeFiles(
  root: string,
  pages: PageCopy[],
  { media, hashes, atHand, former }: FileOrigins,
  call: Call,
): Promise<FilesWritten> {
  const folders = [undefined, ...pages];
  const all = (await media.listAll(folders)).flatMap((list, at) =>
    list.map((file) => ({ file, page: folders[at] })),
  );
  const written: FilesWritten = {
    files: new Map(folders.map((page) => [page, {}])),
    listed: new Set(all.map(({ file, page }) => mediaFolder(page) + file.name)),
    fetched: 0,
    warnings: [],
  };
  let done = 0;
  const copy = async ({ file, page }: (typeof all)[number]): Promise<void> => {
    call.signal.throwIfAborted();
    const path = inside(root, mediaFolder(page) + file.name);
    const found = await hashes.of(file, (hash) => atHand.has(hash));
    if (found?.bytes) {
      await writeNew(path, found.bytes);
      written.fetched++;
    } else if (found) await writeNew(path, contentOfFile(atHand.get(found.hash)!));
    else {
      const older = join(former, mediaFolder(page), file.name);
      const isKept = existsSync(older);
      if (isKept) await writeNew(path, contentOfFile(older));
      written.warnings.push(
        `${whyNoCopy({ ...file, name: file.path })}${isKept ? ' The last copy stays.' : ''}`,
      );
    }
    if (file.caption) await writeNew(`${path}.caption`, file.caption);
    if (found) written.files.get(page)![file.name] = { hash: found.hash, caption: file.caption };
    call.progress(++done, all.length, 'Copying files');
  };
  await forEach(all, FETCHED_AT_ONCE, copy);
  return written;
}
