import { declarersFor } from '../actions/declare.js';
import type { OpenSite } from '../actions/service.js';
import { fileStepKind } from '../changes/file-steps.js';
import { WritePath } from '../changes/write-path.js';
import { ToolError } from '../common/errors.js';
import { Workspace } from '../workspace/workspace.js';
import type { AutomadSettings } from './settings.js';
import type { SiteStore } from './store/site-store.js';

const NO_SITE = {
  'docs-mode': 'AUTOMAD_MODE is docs, so no site is connected. Unset it to work on a site.',
  'not-connected':
    'No site is connected. Start Sitewright with the path of an Automad folder, or set AUTOMAD_URL, AUTOMAD_USER and AUTOMAD_PASS.',
};

/** What every Automad action is given. */
export class AutomadSite implements OpenSite {
  readonly writes: WritePath;
  private themesWorkspace?: Workspace;
  private readonly closers: (() => Promise<void>)[] = [];

  constructor(readonly settings: AutomadSettings) {
    this.writes = new WritePath(
      settings.stateFolder,
      { file: fileStepKind(() => this.themes) },
      settings.writeMode,
    );
  }

  get store(): SiteStore {
    throw new ToolError('UNSUPPORTED', NO_SITE['not-connected']);
  }

  /** The themes folder: Automad's packages/. */
  get themes(): Workspace {
    const { themesPath } = this.settings;
    if (!themesPath) {
      throw new ToolError(
        'UNSUPPORTED',
        "Theme files are out of reach. Set AUTOMAD_THEMES_PATH to the site's packages folder.",
      );
    }
    return (this.themesWorkspace ??= new Workspace(themesPath, '.sitewright.json'));
  }

  onClose(closer: () => Promise<void>): void {
    this.closers.push(closer);
  }

  async close(): Promise<void> {
    await Promise.allSettled(this.closers.map((closer) => closer()));
  }
}

export const { readAction, writeAction } = declarersFor<AutomadSite>();
