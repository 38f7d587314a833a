import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { WriteMode } from '../../changes/write-mode.js';

export interface LiveSource {
  type: 'live';
  /** Without a trailing slash. */
  url: string;
  user: string;
  password: string;
  totpSecret?: string;
  /** The header that passes the web server's own gate. */
  authorization?: string;
  /** The path of a renamed dashboard, for releases that do not tell it before the login. */
  dashboard?: string;
  timeoutMs: number;
}

export type AutomadSource =
  | LiveSource
  | { type: 'folder'; root: string }
  | { type: 'none'; reason: 'docs-mode' | 'not-connected' };

export interface AutomadSettings {
  source: AutomadSource;
  stateFolder: string;
  writeMode: WriteMode;
  themesPath?: string;
  starterKitPath?: string;
  /** The folder that uploads may be read from. */
  mediaPath?: string;
  browserPath?: string;
  /** With `--config`: the settings of every site, by name. */
  sites?: ReadonlyMap<string, () => AutomadSettings>;
}

export function holdsSite(folder: string): boolean {
  return ['pages/data', 'shared/data'].every((file) => existsSync(join(folder, file)));
}

/** What tells a site from all others: its URL, or its folder's real path. */
export function addressOf({ source, themesPath }: Pick<AutomadSettings, 'source' | 'themesPath'>): string {
  return source.type === 'live'
    ? source.url
    : source.type === 'folder'
      ? source.root
      : `themes:${themesPath}`;
}
