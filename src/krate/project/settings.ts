import type { WriteMode } from '../../changes/write-mode.js';

export interface KrateSettings {
  root: string;
  stateFolder: string;
  writeMode: WriteMode;
  /** A compiler to run in place of the project's own. */
  binary?: string;
  /** Where imports are read from, if that is not the project. */
  mediaPath?: string;
  browserPath?: string;
}
