import { basename, dirname, posix } from 'node:path';
import type { BlobId } from '../../../changes/blobs.js';
import { isBelow } from '../../model/page-urls.js';
import { findThemes, templatesAmong } from '../../templates/theme-finder.js';
import type { ThemeSummary } from '../documents.js';

export interface ThemeFile {
  /** What the site had when the file was first written here. Null where there was no file. */
  before: BlobId | null;
  after: BlobId | null;
  mode?: number;
  read(): Buffer;
}

/** A theme that the site does not have. Without `trashed`, it is made of written files alone. */
export interface AddedTheme {
  trashed?: { entry: string; folder: string };
}

interface RemovedTheme {
  added?: AddedTheme;
  files: [string, ThemeFile][];
}

/** What has changed in the themes folder. Paths are relative to it. */
export class OverlayThemes {
  readonly files = new Map<string, ThemeFile>();
  readonly added = new Map<string, AddedTheme>();
  /** The keys of the site's own themes that have been removed. */
  readonly gone = new Set<string>();
  private readonly removed = new Map<string, RemovedTheme[]>();

  get isChanged(): boolean {
    return this.files.size + this.added.size + this.gone.size > 0;
  }

  put(path: string, file: ThemeFile): void {
    const earlier = this.files.get(path);
    this.files.set(path, {
      ...file,
      before: earlier ? earlier.before : file.before,
      mode: file.mode ?? earlier?.mode,
    });
  }

  filesOf(key: string): [string, ThemeFile][] {
    return [...this.files].filter(([path]) => isBelow(path, key));
  }

  /** The key of the added theme that a file lies in. */
  addedAround(path: string): string | undefined {
    return [...this.added.keys()].find((key) => isBelow(path, key));
  }

  remove(key: string): void {
    const theme = { added: this.added.get(key), files: this.filesOf(key) };
    this.removed.set(key, [...(this.removed.get(key) ?? []), theme]);
    for (const [path] of theme.files) this.files.delete(path);
    if (!this.added.delete(key)) this.gone.add(key);
  }

  /** Takes back the last removal of a theme. */
  bringBack(key: string): void {
    const { added, files = [] } = this.removed.get(key)?.pop() ?? {};
    if (added) this.added.set(key, added);
    else this.gone.delete(key);
    for (const [path, file] of files) this.files.set(path, file);
  }

  /** The site's themes with these changes. */
  list(onSite: ThemeSummary[]): ThemeSummary[] {
    const added = [...this.added].map(([key, { trashed }]) => {
      const [found] = trashed ? findThemes(dirname(trashed.folder), basename(trashed.folder)) : [];
      return { key, templates: found?.templates ?? [] };
    });
    const kept = onSite.filter(({ key }) => !this.gone.has(key) && !this.added.has(key));
    return [...kept, ...added].map(({ key, templates }) => {
      const names = new Set(templates.map((name) => `${name}.php`));
      for (const [path, { after }] of this.files) {
        if (posix.dirname(path) !== key) continue;
        if (after) names.add(posix.basename(path));
        else names.delete(posix.basename(path));
      }
      return { key, templates: templatesAmong([...names]) };
    });
  }
}
