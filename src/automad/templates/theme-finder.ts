import { type Dirent, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { ToolError } from '../../common/errors.js';
import { unlessMissing } from '../../common/files.js';
import { didYouMean } from '../../common/near-matches.js';
import { storedName } from '../../workspace/near-files.js';

const DEEPEST_THEME = 6;

export interface FoundTheme {
  /** The path below the themes folder, such as "acme/blog". */
  key: string;
  /** Names without ".php", as a page stores them. */
  templates: string[];
}

/** What PHP's glob sees: no hidden names, and nothing in a folder that cannot be opened. */
function visibleEntries(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true }).filter(({ name }) => !name.startsWith('.'));
  } catch {
    return [];
  }
}

/** Whether Automad takes a folder with these entries for a theme. */
export function isTheme(names: string[]): boolean {
  return names.includes('theme.json') && names.some((name) => /^[^.].*\.php$/.test(name));
}

export function templatesAmong(names: string[]): string[] {
  return names
    .filter((name) => name.endsWith('.php') && name !== 'page_not_found.php')
    .map((name) => name.slice(0, -'.php'.length))
    .sort();
}

/** Themes as Automad discovers them: a folder, at any depth, with a theme.json and a PHP file. */
export function findThemes(themesFolder: string, key: string = ''): FoundTheme[] {
  const entries = visibleEntries(join(themesFolder, key));
  const names = entries.map((entry) => entry.name);
  if (key && isTheme(names)) return [{ key, templates: templatesAmong(names) }];
  if (key.split('/').length >= DEEPEST_THEME) return [];
  return entries
    .filter((entry) => !entry.isFile() && !entry.name.includes('node_modules'))
    .flatMap((entry) => findThemes(themesFolder, key ? `${key}/${entry.name}` : entry.name));
}

/** The key that is `given`, or the only one that ends in it. */
export function matchThemeKey(keys: string[], given: string): string | undefined {
  const whole = storedName(given, keys);
  if (whole) return whole;
  const depth = given.split('/').length;
  const [only, ...others] = keys.filter((key) => storedName(given, [key.split('/').slice(-depth).join('/')]));
  return others.length === 0 ? only : undefined;
}

export function noSuchTheme(keys: string[], given: string): ToolError {
  const hint = didYouMean(given, keys) || ` Installed: ${keys.slice(0, 20).join(', ') || 'none'}.`;
  return new ToolError('NOT_FOUND', `No theme "${given}".${hint}`);
}

/**
 * The key of the theme that a caller names. A folder that Automad would not list still counts, so that a
 * theme with a missing theme.json can be validated and repaired.
 */
export function resolveThemeKey(themesFolder: string, given: string): string {
  const key = given.replace(/^\/+|\/+$/g, '');
  if (key === '' || key.split(/[\\/]/).some((part) => part === '' || part.startsWith('.'))) {
    throw new ToolError(
      'VALIDATION',
      `"${given}" is not a theme. Use a key such as my-theme or vendor/name.`,
    );
  }
  const keys = findThemes(themesFolder).map((theme) => theme.key);
  const match = matchThemeKey(keys, key);
  if (match) return match;
  const related = keys.some((other) => other.startsWith(`${key}/`) || key.startsWith(`${other}/`));
  if (!related && unlessMissing(() => readdirSync(join(themesFolder, key)))) return key;
  throw noSuchTheme(keys, key);
}
