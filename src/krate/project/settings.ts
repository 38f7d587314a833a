import type { WriteMode } from '../../changes/write-mode.js';

export interface KrateSettings {
  root: string;
  stateFolder: string;
  writeMode: WriteMode;
  /** A compiler to run in place of the project's own. */
  binary?: string;
  browserPath?: string;
}
