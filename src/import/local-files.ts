import { posix } from 'node:path';
import type { Workspace } from '../workspace/workspace.js';
import { append } from './text.js';

export const NO_CONTENT = new Set([
  'node_modules',
  '_site',
  '.obsidian',
  '.trash',
  '.astro',
  '.jekyll-cache',
]);

/** Systems differ in how they spell accents, and in whether letter case counts. */
export function folded(path: string): string {
  return path.normalize().toLowerCase();
}

/** Finds files below a workspace as the system would that the content was written on. */
export class LocalFiles {
  private readonly folders = new Map<string, Map<string, string[]>>();

  constructor(readonly workspace: Workspace) {}

  /** The stored spelling of a path. */
  at(path: string): string | undefined {
    const folder = posix.dirname(path);
    if (/^(\.\.|\/)/.test(path)) return undefined;
    const found = this.index(folder, false).get(folded(posix.basename(path))) ?? [];
    return found.find((other) => other === path) ?? found[0];
  }

  /** The files below a folder that have this name. */
  named(folder: string, name: string): string[] {
    return this.index(folder, true).get(folded(name)) ?? [];
  }

  private index(dir: string, recursive: boolean): Map<string, string[]> {
    const key = `${recursive} ${dir}`;
    if (!this.folders.has(key)) {
      const names = new Map<string, string[]>();
      const isFolder = this.workspace.permits(dir, 'read') && this.workspace.kindOf(dir) === 'folder';
      for (const { path } of isFolder ? this.workspace.list({ dir, recursive, skip: NO_CONTENT }) : [])
        append(names, folded(posix.basename(path)), path);
      this.folders.set(key, names);
    }
    return this.folders.get(key)!;
  }
}
