import { chownSync, mkdirSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import writeFileAtomic from 'write-file-atomic';

/** Only root can give a file away, and only root's files would lock the web server's user out. */
function ownerToInherit(path: string): { uid: number; gid: number } | undefined {
  return process.getuid?.() === 0 ? statSync(dirname(path)) : undefined;
}

/**
 * Replaces a file in one step, keeping its owner and mode. A new file belongs to its folder's owner.
 * Links are followed, so check the real path first.
 */
export function writeAtomically(
  path: string,
  content: string | Buffer,
  options: { mode?: number; fsync?: boolean } = {},
): void {
  const owner = statSync(path, { throwIfNoEntry: false }) ? undefined : ownerToInherit(path);
  writeFileAtomic.sync(path, content, { ...options, ...(owner && { chown: owner }) });
}

/** Creates a folder and its missing parents, each belonging to the owner of the folder above. */
export function makeFolder(path: string): void {
  if (statSync(path, { throwIfNoEntry: false })) return;
  makeFolder(dirname(path));
  mkdirSync(path);
  const owner = ownerToInherit(path);
  if (owner) chownSync(path, owner.uid, owner.gid);
}
