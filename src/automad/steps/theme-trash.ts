import { randomBytes } from 'node:crypto';
import { chmodSync, existsSync, readdirSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf } from '../../common/errors.js';
import { unlessMissing } from '../../common/files.js';
import { log } from '../../common/log.js';
import { makeFolder, writeAtomically } from '../../workspace/atomic-write.js';

export const KEPT_THEMES = 10;
const ENTRY = /^\d+-[0-9a-f]{32}$/;

/** A folder that a web server running as another user cannot enter. */
export function makePrivateFolder(path: string): void {
  makeFolder(path);
  chmodSync(path, 0o700);
}

/**
 * Removed themes, kept inside the themes folder so that a rename gets them there. Automad skips dot-folders and
 * its .htaccess blocks any named .trash; for other web servers, the entries have names that cannot be guessed.
 */
export class ThemeTrash {
  private readonly folder: string;

  constructor(themesFolder: string) {
    this.folder = join(themesFolder, '.trash');
  }

  newEntry(): string {
    return `${Date.now()}-${randomBytes(16).toString('hex')}`;
  }

  holds(entry: string): boolean {
    return existsSync(this.themeIn(entry));
  }

  isFull(): boolean {
    return this.oldestFirst().length >= KEPT_THEMES;
  }

  put(themeFolder: string, entry: string): void {
    makePrivateFolder(join(this.folder, entry));
    writeAtomically(join(this.folder, '.gitignore'), '*\n');
    try {
      renameSync(themeFolder, this.themeIn(entry));
    } finally {
      this.tidy();
    }
  }

  take(entry: string, themeFolder: string): void {
    renameSync(this.themeIn(entry), themeFolder);
    this.tidy();
  }

  themeIn(entry: string): string {
    return join(this.folder, entry, 'theme');
  }

  private oldestFirst(): string[] {
    return (unlessMissing(() => readdirSync(this.folder)) ?? []).filter((name) => ENTRY.test(name)).sort();
  }

  /** Drops empty entries and the oldest ones. The theme has moved by now, so this must not fail the change. */
  private tidy(): void {
    try {
      const entries = this.oldestFirst();
      const filled = entries.filter((entry) => readdirSync(join(this.folder, entry)).length > 0);
      const kept = filled.slice(-KEPT_THEMES);
      for (const entry of entries.filter((name) => !kept.includes(name)))
        rmSync(join(this.folder, entry), { recursive: true });
      if (readdirSync(this.folder).join() === '.gitignore') rmSync(this.folder, { recursive: true });
    } catch (error) {
      log('warn', `${this.folder} could not be tidied: ${messageOf(error)}`);
    }
  }
}
