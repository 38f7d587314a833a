import { join } from 'node:path';
import { declarersFor } from '../../actions/declare.js';
import type { OpenSite } from '../../actions/service.js';
import { WritePath } from '../../changes/write-path.js';
import { ToolError } from '../../common/errors.js';
import { Workspace } from '../../workspace/workspace.js';
import { OwnDrafts } from './own-drafts.js';
import type { AutomadSettings } from '../model/settings.js';
import { automadStepKinds } from './step-kinds.js';
import { ApiStore } from '../backend/api/api-backend.js';
import { ApiSession } from '../backend/api/session.js';
import { FolderStore } from '../backend/folder/folder-backend.js';
import type { SiteStore } from '../backend/backend.js';
import { templateFields } from '../templates/analysis/template-fields.js';

export const POLICY_FILE = '.sitewright.json';
const NO_SITE = {
  'docs-mode': 'AUTOMAD_MODE is docs, so no site is connected. Unset it to work on a site.',
  'not-connected':
    'No site is connected. Start Sitewright with the path of an Automad folder, or set AUTOMAD_URL, AUTOMAD_USER and AUTOMAD_PASS.',
};

/** What every Automad action is given. */
export class AutomadSite implements OpenSite {
  readonly writes: WritePath;
  readonly ownDrafts: OwnDrafts;
  private connected?: SiteStore;
  private themesWorkspace?: Workspace;
  private readonly closers: (() => Promise<void>)[] = [];

  constructor(readonly settings: AutomadSettings) {
    this.writes = new WritePath(settings.stateFolder, automadStepKinds(this), settings.writeMode);
    this.ownDrafts = new OwnDrafts(settings.stateFolder);
  }

  get store(): SiteStore {
    return (this.connected ??= this.connect());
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
    return (this.themesWorkspace ??= new Workspace(themesPath, POLICY_FILE));
  }

  onClose(closer: () => Promise<void>): void {
    this.closers.push(closer);
  }

  async close(): Promise<void> {
    await Promise.allSettled(this.closers.map((closer) => closer()));
  }

  private connect(): SiteStore {
    const { source, stateFolder, writeMode } = this.settings;
    if (source.type === 'none') throw new ToolError('UNSUPPORTED', NO_SITE[source.reason]);
    if (source.type === 'live')
      return new ApiStore(new ApiSession(source, stateFolder), writeMode === 'read-only');
    const packages = new Workspace(join(source.root, 'packages'), POLICY_FILE);
    return new FolderStore(source.root, (theme, template) => templateFields(packages, theme, template));
  }
}

export const { readAction, writeAction } = declarersFor<AutomadSite>();
