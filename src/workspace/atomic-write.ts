import { randomBytes } from 'node:crypto';
import {
  chmodSync,
  chownSync,
  closeSync,
  fsyncSync,
  mkdirSync,
  openSync,
  readdirSync,
  realpathSync,
  renameSync,
  rmSync,
  type Stats,
  statSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { errnoOf, messageOf } from '../common/errors.js';
import { unlessMissing } from '../common/files.js';
import { log } from '../common/log.js';

const UNFINISHED = /^\.sitewright-[0-9a-f]{32}\.DS_Store$/;
const NEVER_WRITTEN = new Set(['node_modules', '.git']);
/** What a user other than root gets, and a file system without owners or modes. */
const NOT_ALLOWED = ['EPERM', 'EINVAL', 'ENOSYS', 'ENOTSUP'];

/**
 * A path for work in progress, which a crash may leave in a folder that a web server hands out. The name cannot
 * be guessed, and has the one ending that Automad's .htaccess refuses in every folder.
 */
export function unfinishedPathIn(folder: string): string {
  return join(folder, `.sitewright-${randomBytes(16).toString('hex')}.DS_Store`);
}

/** Removes the work in progress that a crash has left below a folder. */
export function clearUnfinished(folder: string): void {
  try {
    for (const entry of unlessMissing(() => readdirSync(folder, { withFileTypes: true })) ?? []) {
      const path = join(folder, entry.name);
      if (UNFINISHED.test(entry.name)) rmSync(path, { recursive: true, force: true });
      else if (entry.isDirectory() && !NEVER_WRITTEN.has(entry.name)) clearUnfinished(path);
    }
  } catch (error) {
    log('warn', `${folder} could not be tidied: ${messageOf(error)}`);
  }
}

function ifAllowed(change: () => void): void {
  try {
    change();
  } catch (error) {
    if (!NOT_ALLOWED.includes(errnoOf(error) ?? '')) throw error;
  }
}

/** Only root can give a file away, and only root's files would lock the web server's user out. */
function ownerToInherit(path: string): Stats | undefined {
  return process.getuid?.() === 0 ? statSync(dirname(path)) : undefined;
}

/** A user who cannot give a file to its owner can still give it to the group that they share. */
function giveTo(path: string, { uid, gid }: Stats): void {
  ifAllowed(() => chownSync(path, process.getuid?.() === 0 ? uid : -1, gid));
}

/**
 * Replaces a file in one step, keeping its owner and mode. A new file belongs to its folder's owner.
 * Links are followed, so check the real path first.
 */
export function writeAtomically(
  path: string,
  content: string | Buffer | Generator<string | Buffer>,
  options: { mode?: number; fsync?: boolean } = {},
): void {
  const old = statSync(path, { throwIfNoEntry: false });
  const real = old ? realpathSync.native(path) : path;
  const owner = old ?? ownerToInherit(path);
  const mode = options.mode ?? old?.mode;
  const unfinished = unfinishedPathIn(dirname(real));
  try {
    const file = openSync(unfinished, 'wx', mode === undefined ? 0o666 : 0o600);
    try {
      for (const piece of typeof content === 'object' && 'next' in content ? content : [content])
        writeFileSync(file, piece);
      if (options.fsync ?? true) fsyncSync(file);
    } finally {
      closeSync(file);
    }
    if (owner) giveTo(unfinished, owner);
    if (mode !== undefined) ifAllowed(() => chmodSync(unfinished, mode));
    renameSync(unfinished, real);
  } catch (error) {
    rmSync(unfinished, { force: true });
    throw Object.assign(error as Error, { message: messageOf(error).replace(unfinished, real) });
  }
}

/** Creates a folder and its missing parents, each belonging to the owner of the folder above. */
export function makeFolder(path: string): void {
  if (statSync(path, { throwIfNoEntry: false })) return;
  makeFolder(dirname(path));
  mkdirSync(path);
  const owner = ownerToInherit(path);
  if (owner) giveTo(path, owner);
}

/** Creates a folder for everyone who may write to the one above, whatever our umask is. */
export function makeCommonFolder(path: string): void {
  if (!mkdirSync(path, { recursive: true, mode: 0o700 })) return;
  const above = statSync(dirname(path));
  giveTo(path, above);
  ifAllowed(() => chmodSync(path, above.mode));
}
