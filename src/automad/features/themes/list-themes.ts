import { existsSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { describeError } from '../../../common/errors.js';
import { pageOf } from '../../../common/paging.js';
import { decodeText } from '../../../workspace/text-file.js';
import type { Workspace } from '../../../workspace/workspace.js';
import { readManifest } from '../../templates/syntax/manifest.js';
import { findThemes, type FoundTheme } from '../../templates/theme-finder.js';

const LONGEST_VALUE = 300;
const ERRORS_SHOWN = 3;

export interface ThemeEntry {
  slug: string;
  path: string;
  /** Name, description, author, license and version. */
  manifest?: Record<string, string>;
  templates: string[];
  buildOutputExists: boolean;
  errors: string[];
}

/** The last item of a list that did not fit into one reply. */
export interface MoreRows {
  more: number;
  next: number;
}

/** For results that are a bare array, and so have no other place to say that they go on. */
export function rowsFrom<T>(all: T[], offset?: number): (T | MoreRows)[] {
  const { total, items, next } = pageOf(all, offset);
  return next === undefined ? items : [...items, { more: total - next, next }];
}

function manifestOf(themes: Workspace, key: string): Pick<ThemeEntry, 'manifest' | 'errors'> {
  try {
    const path = `${key}/theme.json`;
    const { value, problems } = readManifest(decodeText(themes.read(path), path));
    const about = Object.entries(value.about).map(([name, text]) => [name, text.slice(0, LONGEST_VALUE)]);
    const errors = problems.filter(({ severity }) => severity === 'error').slice(0, ERRORS_SHOWN);
    return {
      manifest: Object.fromEntries(about),
      errors: errors.map(({ message }) => `theme.json: ${message}`),
    };
  } catch (error) {
    return { errors: [describeError(error).message] };
  }
}

export function themeEntry(themes: Workspace, { key, templates }: FoundTheme): ThemeEntry {
  const path = join(themes.root, key);
  const { manifest, errors } = manifestOf(themes, key);
  return { slug: key, path, manifest, templates, buildOutputExists: existsSync(join(path, 'dist')), errors };
}

/** The themes that Automad finds. The policy can hide one; a link out of the folder is listed with its error. */
export function listThemes(themes: Workspace, offset?: number): (ThemeEntry | MoreRows)[] {
  const isLinkedOut = (key: string): boolean =>
    themes.realName(realpathSync.native(join(themes.root, key))) === undefined;
  const entries = findThemes(themes.root)
    .filter(({ key }) => themes.permits(key, 'read') || isLinkedOut(key))
    .map((theme) => themeEntry(themes, theme));
  return rowsFrom(entries, offset);
}
