import { join } from 'node:path';
import type { AtomicPlan } from '../../../changes/plan.js';
import { ToolError } from '../../../common/errors.js';
import type { Workspace } from '../../../workspace/workspace.js';
import { refuseThemeInUse } from '../../steps/served-site.js';
import type { AutomadSite } from '../../steps/site.js';
import { type ThemeFolderStep, themeRevision } from '../../steps/theme-folder-step.js';
import { resolveThemeKey } from '../../templates/theme-finder.js';
import { LIBRARIES } from '../../templates/theme-path.js';
import { mayHoldSecrets } from './source-files.js';

function checkRemovable(themes: Workspace, key: string): void {
  if (themes.locate(key, 'write').real !== join(themes.root, key))
    throw new ToolError('VALIDATION', `${key} is reached through a link. Remove the link by hand.`);
  if (!themes.kindOf(`${key}/theme.json`))
    throw new ToolError('NOT_FOUND', `${key} has no theme.json, so it is no theme. Use list for the themes.`);
  // A secret moves along unread, but what the policy itself protects must stay.
  for (const { path } of themes.list({ dir: key, skip: LIBRARIES, includeDenied: true }))
    if (!mayHoldSecrets(path)) themes.locate(path, 'write');
}

export interface UninstallReply {
  ok: true;
  removed: string;
  note?: string;
}

export async function planUninstall(
  site: AutomadSite,
  theme: string,
): Promise<AtomicPlan<ThemeFolderStep, UninstallReply>> {
  const { themes } = site;
  const key = resolveThemeKey(themes.root, theme);
  checkRemovable(themes, key);
  await refuseThemeInUse(site, key);
  return {
    summary: `Uninstall the theme ${key}`,
    target: key,
    steps: [{ kind: 'theme-folder', key, does: 'remove', revision: themeRevision(themes, key) }],
    reply: ([done]): UninstallReply => ({ ok: true, removed: key, note: done?.note }),
  };
}
