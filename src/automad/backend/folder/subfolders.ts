import { type Dirent, existsSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { unlessMissing } from '../../../common/files.js';
import { segmentOf } from '../../model/page-urls.js';
import { hasSettled, stampOf } from './json-files.js';

export interface FolderNames {
  /** Sorted. */
  names: string[];
  /** The names that are their own URL segment. */
  plain: Set<string>;
  /** The segments that the others want, such as "about" for "About". */
  contested: string[];
}

function isFolder(parent: string, entry: Dirent): boolean {
  if (!entry.isSymbolicLink()) return entry.isDirectory();
  const path = join(parent, entry.name);
  return existsSync(path) && statSync(path).isDirectory();
}

function namesIn(folder: string): FolderNames {
  const names = (unlessMissing(() => readdirSync(folder, { withFileTypes: true })) ?? [])
    .filter((entry) => !entry.name.startsWith('.') && isFolder(folder, entry))
    .map((entry) => entry.name)
    .sort();
  const plain = new Set(names.filter((name) => segmentOf(name) === name));
  return { names, plain, contested: names.filter((name) => !plain.has(name)).map(segmentOf) };
}

/** The folders in a folder, listed again only when it changes, so that finding a page costs the same among thousands. */
export class Subfolders {
  private readonly known = new Map<string, { stamp: string; value: FolderNames }>();

  of(folder: string): FolderNames {
    const stats = unlessMissing(() => statSync(folder, { throwIfNoEntry: false }));
    const known = this.known.get(folder);
    if (stats && known?.stamp === stampOf(stats)) return known.value;
    const value = namesIn(folder);
    if (stats && hasSettled(stats)) this.known.set(folder, { stamp: stampOf(stats), value });
    return value;
  }
}
