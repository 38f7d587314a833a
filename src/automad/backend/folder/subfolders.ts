import { type Dirent, existsSync, readdirSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve, sep } from 'node:path';
import { unlessMissing } from '../../../common/files.js';
import { segmentOf } from '../../model/page-urls.js';
import { hasSettled, stampOf } from './json-files.js';

const HELD_FROM = 50;

export class FolderNames {
  readonly all = new Set<string>();
  /** The segments that are wanted by folders of another name, such as "about" by "About". */
  readonly contested = new Map<string, string>();
  private sorted?: string[];

  get names(): string[] {
    return (this.sorted ??= [...this.all].sort());
  }

  note(name: string, isThere: boolean): void {
    this.sorted = undefined;
    this.all[isThere ? 'add' : 'delete'](name);
    if (isThere && segmentOf(name) !== name) this.contested.set(name, segmentOf(name));
    else this.contested.delete(name);
  }
}

function isFolder(parent: string, entry: Dirent): boolean {
  if (!entry.isSymbolicLink()) return entry.isDirectory();
  const path = join(parent, entry.name);
  return existsSync(path) && statSync(path).isDirectory();
}

function namesIn(folder: string): FolderNames {
  const names = new FolderNames();
  for (const entry of unlessMissing(() => readdirSync(folder, { withFileTypes: true })) ?? [])
    if (!entry.name.startsWith('.') && isFolder(folder, entry)) names.note(entry.name, true);
  return names;
}

/** The folders in a folder, listed again only when it changes, so that finding a page costs the same among thousands. */
export class Subfolders {
  private readonly known = new Map<string, { stamp: string; value: FolderNames }>();

  private held?: Map<string, FolderNames>;

  /** While it is held, a long listing is taken to change only as `note` is told, and is not read after each page. */
  set isHeld(isHeld: boolean) {
    this.held = isHeld ? (this.held ?? new Map()) : undefined;
  }

  of(folder: string): FolderNames {
    const value = this.held?.get(resolve(folder)) ?? this.current(folder);
    if (this.held && value.all.size >= HELD_FROM) {
      this.held.set(resolve(folder), value);
      this.known.delete(folder);
    }
    return value;
  }

  note(folder: string, isThere: boolean): void {
    this.held?.get(dirname(resolve(folder)))?.note(basename(folder), isThere);
    // Another folder may come to take its place, with other folders in it.
    for (const path of isThere ? [] : (this.held?.keys() ?? []))
      if ((path + sep).startsWith(resolve(folder) + sep)) this.held?.delete(path);
  }

  private current(folder: string): FolderNames {
    const stats = unlessMissing(() => statSync(folder, { throwIfNoEntry: false }));
    const known = this.known.get(folder);
    if (stats && known?.stamp === stampOf(stats)) return known.value;
    const value = namesIn(folder);
    if (stats && hasSettled(stats)) this.known.set(folder, { stamp: stampOf(stats), value });
    return value;
  }
}
