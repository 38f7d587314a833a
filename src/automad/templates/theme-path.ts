import { ToolError } from '../../common/errors.js';
import { didYouMeanFile } from '../../workspace/near-files.js';
import type { Access } from '../../workspace/policy.js';
import type { Workspace } from '../../workspace/workspace.js';
import { resolveThemeKey } from './theme-finder.js';

/** Folders that package managers fill. */
export const LIBRARIES: ReadonlySet<string> = new Set(['node_modules', 'vendor']);

/** The files of a theme that the dashboard reads. */
export const MANIFEST = /^(theme|i18n\/[^/]+)\.json$/;

export interface ThemePath {
  key: string;
  /** Relative to the themes folder. */
  path: string;
  /** Relative to the theme. */
  relPath: string;
}

export function isInTheme(themes: Workspace, themeFolder: string, real: string): boolean {
  return `${themes.realName(real)}/`.startsWith(`${themes.realName(themeFolder)}/`);
}

/** Finds a path that stays inside its theme, by name and with every link resolved. */
export function themePath(themes: Workspace, theme: string, given: string, access: Access): ThemePath {
  const key = resolveThemeKey(themes.root, theme);
  if (/^([\\/]|[a-z]:[\\/])/i.test(given))
    throw new ToolError('FORBIDDEN', `${given} must be relative to the theme, such as css/base.css.`);
  if (access === 'write' && /[\\/]$/.test(given))
    throw new ToolError('VALIDATION', `${given} is a folder. Give the path with its file name.`);
  const { path, real } = themes.locate(`${key}/${given}`, access);
  if (!isInTheme(themes, themes.locate(key, 'read').real, real))
    throw new ToolError('FORBIDDEN', `Cannot ${access} ${path}: a link leads out of the theme.`);
  return { key, path, relPath: path.slice(key.length + 1) };
}

/** Like `themePath`, for a file that must be there. */
export function existingFile(themes: Workspace, theme: string, given: string, access: Access): ThemePath {
  const file = themePath(themes, theme, given, access);
  if (themes.kindOf(file.path)) return file;
  const { key, relPath } = file;
  const paths = themes.list({ dir: key, skip: LIBRARIES }).map(({ path }) => path.slice(key.length + 1));
  const hint = didYouMeanFile(relPath, paths) || ' Use files to list them.';
  throw new ToolError('NOT_FOUND', `${key} has no file ${relPath}.${hint}`);
}
