import { join } from 'node:path';
import { SiteLock } from '../../../changes/site-lock.js';

/** It lies in shared/, which every server that edits the content has, even one that mounts nothing else. */
export function folderLock(root: string, alsoWritten: string[]): SiteLock {
  const written = ['pages', 'shared', 'config'].map((name) => join(root, name));
  return new SiteLock(join(root, 'shared'), [...written, ...alsoWritten]);
}
