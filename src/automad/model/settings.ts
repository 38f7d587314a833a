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
}
