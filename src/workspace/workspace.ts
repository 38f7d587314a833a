import { type Dirent, lstatSync, readdirSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, posix, relative, sep } from 'node:path';
import { ToolError } from '../common/errors.js';
import { unlessMissing } from '../common/files.js';
import { didYouMean } from '../common/near-matches.js';
import { storedPath } from './near-files.js';
import { type Access, type Policy, watchPolicy } from './policy.js';

export const LARGEST_FILE_BYTES = 16 * 1024 * 1024;

export interface Located {
  /** Relative to the root, with forward slashes, as the caller named it. */
  path: string;
  /** Absolute, with every link resolved. */
  real: string;
}

export interface ListedFile extends Located {
  denied: boolean;
}

export interface ListOptions {
  dir?: string;
  recursive?: boolean;
  includeDenied?: boolean;
  /** Folders that are not entered: a name at any depth, or "/" and a path from the root. */
  skip?: ReadonlySet<string>;
}

/** The real path of a file that may not exist yet, through its deepest existing ancestor. */
export function realPathOf(absolute: string): string {
  const real = unlessMissing(() => realpathSync.native(absolute));
  if (real) return real;
  if (unlessMissing(() => lstatSync(absolute))) {
    throw new ToolError('FORBIDDEN', `${basename(absolute)} is a link to nothing. Repair or remove it.`);
  }
  return join(realPathOf(dirname(absolute)), basename(absolute));
}

function cleanPath(given: string): string {
  const path = given.replaceAll('\\', '/');
  // Windows drops a trailing dot or space and reads a colon as a stream, so these would alias other names.
  const aliased = process.platform === 'win32' && /:|[^./][. ]+(\/|$)/.test(path);
  if (/\p{Cc}/u.test(path) || aliased)
    throw new ToolError('VALIDATION', `${JSON.stringify(given)} is not a valid file name.`);
  if (path.startsWith('/') || /^[a-z]:\//i.test(path) || path.split('/').includes('..')) {
    throw new ToolError('FORBIDDEN', `${given} must be a relative path without "..".`);
  }
  return posix.normalize(path).replace(/\/$/, '').replace(/^\.$/, '');
}

/** The files under one root. Every access passes the policy, by the name given and by the real path. */
export class Workspace {
  readonly root: string;
  private readonly policy: () => Policy;

  /** `generated` are globs of files that may be read, but not written unless the policy allows them. */
  constructor(root: string, policyFile: string, generated: string[] = []) {
    this.root = realPathOf(root);
    this.policy = watchPolicy(this.root, policyFile, generated);
  }

  locate(given: string, access: Access): Located {
    const path = storedPath(cleanPath(given), this.root).replaceAll(sep, '/');
    const located = { path, real: realPathOf(join(this.root, path)) };
    const refusal = this.refusal(this.policy(), located, access);
    if (refusal) throw new ToolError('FORBIDDEN', `Cannot ${access} ${path || '.'}: ${refusal}.`);
    return located;
  }

  /** Whether the policy and the root admit the path. A broken policy still throws. */
  permits(path: string, access: Access): boolean {
    this.policy();
    try {
      return Boolean(this.locate(path, access));
    } catch (error) {
      if (error instanceof ToolError) return false;
      throw error;
    }
  }

  kindOf(path: string): 'file' | 'folder' | undefined {
    const stats = unlessMissing(() => statSync(this.locate(path, 'read').real));
    return stats && (stats.isDirectory() ? 'folder' : 'file');
  }

  /** Undefined when there is no such file. */
  readIfThere(path: string): Buffer | undefined {
    const { real } = this.locate(path, 'read');
    const stats = unlessMissing(() => statSync(real));
    if (!stats) return undefined;
    if (!stats.isFile()) throw new ToolError('VALIDATION', `${path} is not a file. Name a file inside it.`);
    if (stats.size > LARGEST_FILE_BYTES) {
      throw new ToolError(
        'VALIDATION',
        `${path} has ${stats.size} bytes; the limit is ${LARGEST_FILE_BYTES}. Handle it outside Sitewright.`,
      );
    }
    return readFileSync(real);
  }

  read(path: string): Buffer {
    const bytes = this.readIfThere(path);
    if (bytes) return bytes;
    const dir = posix.dirname(cleanPath(path));
    const neighbours = this.list({ dir, recursive: false }).map((file) => file.path);
    throw new ToolError('NOT_FOUND', `No file at ${path}.${didYouMean(path, neighbours)}`);
  }

  /** Files, sorted by path. Links are followed while they stay inside the root. */
  list({ dir = '', recursive = true, includeDenied = false, skip }: ListOptions = {}): ListedFile[] {
    const policy = this.policy();
    const files: ListedFile[] = [];
    const walk = (folder: Located, ancestors: string[]): void => {
      for (const entry of unlessMissing(() => readdirSync(folder.real, { withFileTypes: true })) ?? []) {
        const target = follow(folder.real, entry);
        if (!target || this.realName(target.real) === undefined) continue;
        const located = {
          path: folder.path ? `${folder.path}/${entry.name}` : entry.name,
          real: target.real,
        };
        if (!target.isFolder) {
          const denied = this.refusal(policy, located, 'read') !== undefined;
          if (includeDenied || !denied) files.push({ ...located, denied });
        } else if (
          recursive &&
          entry.name !== '.git' &&
          !skip?.has(entry.name) &&
          !skip?.has(`/${located.path}`) &&
          !ancestors.includes(target.real)
        ) {
          walk(located, [...ancestors, target.real]);
        }
      }
    };
    const start = this.locate(dir, 'read');
    walk(start, [start.real]);
    return files.sort((a, b) => (a.path < b.path ? -1 : 1));
  }

  /** A real path relative to the root, or undefined when it lies outside. */
  realName(real: string): string | undefined {
    const name = real.startsWith(this.root + sep)
      ? real.slice(this.root.length + 1)
      : relative(this.root, real);
    return name === '..' || name.startsWith(`..${sep}`) || isAbsolute(name)
      ? undefined
      : name.replaceAll(sep, '/');
  }

  private refusal(policy: Policy, { path, real }: Located, access: Access): string | undefined {
    const realName = this.realName(real);
    if (realName === undefined) return 'a link leads out of the root folder';
    return policy.refusal(path, access) ?? (realName === path ? undefined : policy.refusal(realName, access));
  }
}

function follow(folder: string, entry: Dirent): { real: string; isFolder: boolean } | undefined {
  const path = folder + sep + entry.name;
  if (!entry.isSymbolicLink())
    return entry.isFile() || entry.isDirectory() ? { real: path, isFolder: entry.isDirectory() } : undefined;
  try {
    return { real: realpathSync.native(path), isFolder: statSync(path).isDirectory() };
  } catch {
    return undefined; // A link to nothing, or to itself.
  }
}
