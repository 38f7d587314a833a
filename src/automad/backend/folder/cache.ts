import { createHash } from 'node:crypto';
import { rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { messageOf } from '../../../common/errors.js';
import { log } from '../../../common/log.js';
import { readConfig } from './installation.js';

/** Where an Automad that runs from this folder on this machine keeps its caches. */
export function cacheFolders(root: string): string[] {
  const configured = readConfig(root)['AM_DIR_TMP'];
  if (typeof configured === 'string') return [configured];
  const base = root.replaceAll('\\', '/');
  const name = `${basename(base)}-${createHash('sha1').update(base).digest('hex')}`;
  return [...new Set(['/tmp', tmpdir()])].map((folder) => join(folder, 'automad', name));
}

/** Without its time stamp and its page objects, Automad reads the site again on the next request. */
const CACHE_ENTRIES = ['site_mtime', 'automad_admin', 'automad_public', 'pages', '_api'];

export function dropCache(root: string): void {
  try {
    for (const folder of cacheFolders(root)) {
      for (const name of CACHE_ENTRIES) rmSync(join(folder, name), { recursive: true, force: true });
    }
  } catch (error) {
    log(
      'warn',
      `Automad's cache could not be dropped, so it shows changes after its monitor delay: ${messageOf(error)}`,
    );
  }
}
