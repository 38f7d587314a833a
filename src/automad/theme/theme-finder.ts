import { type Dirent, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { ToolError } from '../../common/errors.js';
import { unlessMissing } from '../../common/files.js';
import { didYouMean } from '../../common/near-matches.js';

const DEEPEST_THEME = 6;

export interface FoundTheme {
  /** The path below the themes folder, such as "acme/blog". */
  key: string;
  /** Names without ".php", as a page stores them. */
  templates: string[];
}

function templatesAmong(entries: Dirent[]): string[] {
  const names = entries
    .map((entry) => entry.name)
    .filter((name) => name.endsWith('.php') && name !== 'page_not_found.php');
  return names.map((name) => name.slice(0, -'.php'.length)).sort();
}

/** Themes as Automad discovers them: a folder, at any depth, with a theme.json and a PHP file. */
export function findThemes(themesFolder: string, key: string = ''): FoundTheme[] {
  const entries = unlessMissing(() => readdirSync(join(themesFolder, key), { withFileTypes: true })) ?? [];
  const names = entries.map((entry) => entry.name);
  if (key && names.includes('theme.json') && names.some((name) => name.endsWith('.php'))) {
    return [{ key, templates: templatesAmong(entries) }];
  }
  if (key.split('/').length >= DEEPEST_THEME) return [];
  return entries
    .filter((entry) => !entry.isFile() && !entry.name.startsWith('.') && entry.name !== 'node_modules')
    .flatMap((entry) => findThemes(themesFolder, key ? `${key}/${entry.name}` : entry.name));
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
  if (keys.includes(key)) return key;
  const [only, ...others] = keys.filter((other) => other.endsWith(`/${key}`));
  if (only && others.length === 0) return only;
  const related = keys.some((other) => other.startsWith(`${key}/`) || key.startsWith(`${other}/`));
  if (!related && unlessMissing(() => readdirSync(join(themesFolder, key)))) return key;
  const hint = didYouMean(key, keys) || ` Installed: ${keys.slice(0, 20).join(', ') || 'none'}.`;
  throw new ToolError('NOT_FOUND', `No theme "${given}".${hint}`);
}
