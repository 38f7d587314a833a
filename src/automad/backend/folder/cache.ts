import { createHash, randomUUID } from 'node:crypto';
import { existsSync, renameSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { messageOf } from '../../../common/errors.js';
import { unlessMissing } from '../../../common/files.js';
import { log } from '../../../common/log.js';
import { makeCommonFolder, writeAtomically } from '../../../workspace/atomic-write.js';
import { type DocumentRef, isPage } from '../../model/document.js';
import { readConfig } from './installation.js';

/** Automad renews this file when it looks for changes, which it does once in each monitor delay. */
export const LAST_SCAN = 'site_mtime';
/** Where we put that file, so that it still tells when Automad last served the site from this machine. */
export const DROPPED_SCAN = 'site_mtime.dropped';
const CACHED = ['automad_admin', 'automad_public', 'pages', '_api'];

function sha1(text: string): string {
  return createHash('sha1').update(text).digest('hex');
}

/** Where an Automad that runs from this folder on this machine keeps its caches: before beta.73, and from it on. */
export function cacheFolders(root: string): string[] {
  const configured = readConfig(root)['AM_DIR_TMP'];
  if (typeof configured === 'string') return [configured];
  const base = root.replaceAll('\\', '/');
  const name = `${basename(base)}-${sha1(base)}`;
  return [...new Set(['/tmp', tmpdir()])].flatMap((folder) => [
    join(folder, 'automad', name),
    join(folder, `automad-${name}`),
  ]);
}

/** A cache that is out of reach must not stop a write. `cacheDoubt` tells the caller of it. */
function inEachCache(root: string, work: (folder: string) => void): void {
  const attempt = (part: () => void): void => {
    try {
      part();
    } catch (error) {
      log('warn', `Automad's cache is out of reach: ${messageOf(error)}`);
    }
  };
  attempt(() => {
    for (const folder of cacheFolders(root)) if (existsSync(folder)) attempt(() => work(folder));
  });
}

/** Without its time stamp and its page objects, Automad reads the site again on the next request. */
export function dropCache(root: string): void {
  inEachCache(root, (folder) => {
    unlessMissing(() => renameSync(join(folder, LAST_SCAN), join(folder, DROPPED_SCAN)));
    for (const name of CACHED) rmSync(join(folder, name), { recursive: true, force: true });
  });
}

/** Makes a dashboard tab that is open on a document reload before it can save. */
export function takeEditLock(root: string, ref: DocumentRef): void {
  inEachCache(root, (folder) => {
    const file = join(folder, 'locks', `${sha1(isPage(ref) ? `page-${ref}` : ref)}.lock`);
    makeCommonFolder(join(folder, 'locks'));
    // A link in the temporary folder may lead anywhere.
    rmSync(file, { force: true });
    // Automad writes into this file. If it could not, the dashboard would be locked out for good.
    writeAtomically(file, randomUUID(), { mode: 0o666, fsync: false });
  });
}
