import { accessSync, constants, existsSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { unlessMissing } from '../../../common/files.js';
import type { CacheDoubt } from '../backend.js';
import type { Settings } from '../config.js';
import { cacheFolders, DROPPED_SCAN, LAST_SCAN } from './cache.js';

/** How long after its scan a request may still write the sitemap. */
const LONGEST_REQUEST_MS = 10_000;
const SHIPPED_IN_CACHE = ['.gitignore', 'README.md'];

/** 0 for a file that is not there. */
function changedAt(file: string): number {
  return unlessMissing(() => statSync(file, { throwIfNoEntry: false }))?.mtimeMs ?? 0;
}

function isClosed(folder: string): boolean {
  try {
    for (const path of [folder, join(folder, 'pages')])
      unlessMissing(() => accessSync(path, constants.W_OK | constants.X_OK));
    return false;
  } catch {
    return true;
  }
}

/** When Automad last wrote into the site's folder for a visitor: the sitemap, or a first resized image. */
function lastServed(root: string): number {
  const names = unlessMissing(() => readdirSync(join(root, 'cache'))) ?? [];
  const made = names.flatMap((name) => (SHIPPED_IN_CACHE.includes(name) ? [] : `cache/${name}`));
  return Math.max(...['sitemap.xml', ...made].map((name) => changedAt(join(root, name))));
}

/**
 * An Automad that serves a folder leaves traces in it. If they are younger than the last use of a cache on this
 * machine, it keeps its cache elsewhere. With neither traces nor a cache, nothing is known.
 */
export function cacheDoubt(
  root: string,
  { cacheEnabled, cacheMonitorDelay }: Settings,
): CacheDoubt | undefined {
  if (!cacheEnabled) return undefined;
  const seconds = Number(cacheMonitorDelay);
  const folders = cacheFolders(root).filter((folder) => existsSync(folder));
  if (folders.some(isClosed))
    return { cause: "This user may not write to Automad's cache.", likely: true, seconds };
  const scans = folders.flatMap((folder) => [LAST_SCAN, DROPPED_SCAN].map((name) => join(folder, name)));
  const isServedElsewhere =
    lastServed(root) > Math.max(0, ...scans.map(changedAt)) + seconds * 1000 + LONGEST_REQUEST_MS;
  if (folders.length > 0 && !isServedElsewhere) return undefined;
  return isServedElsewhere || existsSync(join(root, 'config/accounts.php'))
    ? {
        cause: 'Automad has run this site with a cache that is out of reach, as in a container.',
        likely: true,
        seconds,
      }
    : { cause: 'No cache of this site was found on this machine.', likely: false, seconds };
}
