import { join } from 'node:path';
import type { AtomicPlan } from '../../../changes/plan.js';
import type { Call } from '../../../common/call.js';
import { ToolError } from '../../../common/errors.js';
import type { Workspace } from '../../../workspace/workspace.js';
import type { AutomadSite } from '../../steps/site.js';
import { listOf } from '../../templates/analysis/manifest-checks.js';
import { resolveThemeKey } from '../../templates/theme-finder.js';
import { refuseThemeInUse, servedSite } from '../../steps/served-site.js';
import { mayHoldSecrets } from './source-files.js';
import { type ThemeFolderStep, themeRevision } from '../../steps/theme-folder-step.js';
import { LIBRARIES } from '../../templates/theme-path.js';
import { KEPT_THEMES, ThemeTrash } from '../../steps/theme-trash.js';

function checkRemovable(themes: Workspace, key: string): void {
  if (themes.locate(key, 'write').real !== join(themes.root, key))
    throw new ToolError('VALIDATION', `${key} is reached through a link. Remove the link by hand.`);
  if (!themes.kindOf(`${key}/theme.json`))
    throw new ToolError('NOT_FOUND', `${key} has no theme.json, so it is no theme. Use list for the themes.`);
  // A secret moves along unread, but what the policy itself protects must stay.
  for (const { path } of themes.list({ dir: key, skip: LIBRARIES, includeDenied: true }))
    if (!mayHoldSecrets(path)) themes.locate(path, 'write');
}

/** Blocks name a theme's templates, snippets and images by their path. Without the file they still render. */
async function contentNaming(site: AutomadSite, key: string, call: Call): Promise<string[]> {
  const store = servedSite(site);
  if (!store) return [];
  const documents: [string, unknown][] = (await store.readPages(undefined, call)).map((page) => [
    page.url,
    page,
  ]);
  for (const ref of ['shared', 'components'] as const)
    documents.push([ref, await store.read(ref, { recent: true })]);
  const marks = [`"file":"/${key}/`, `/packages/${key}/`];
  return documents.flatMap(([ref, document]) => {
    const json = JSON.stringify(document ?? {});
    return marks.some((mark) => json.includes(mark)) ? ref : [];
  });
}

export async function planUninstall(
  site: AutomadSite,
  theme: string,
  call: Call,
): Promise<AtomicPlan<ThemeFolderStep>> {
  const { themes } = site;
  const key = resolveThemeKey(themes.root, theme);
  checkRemovable(themes, key);
  await refuseThemeInUse(site, key);
  const naming = await contentNaming(site, key, call);
  const warnings = [
    naming.length > 0 && `Blocks or fields of ${listOf(naming)} name files of this theme, and lose them.`,
    new ThemeTrash(themes.root).isFull() &&
      `The trash keeps ${KEPT_THEMES} themes, so its oldest is deleted for good.`,
  ];
  const warning = warnings.filter(Boolean).join(' ') || undefined;
  return {
    summary: `Uninstall the theme ${key}`,
    target: key,
    confirm: warning,
    steps: [{ kind: 'theme-folder', key, does: 'remove', revision: themeRevision(themes, key) }],
    reply: ([done]) => ({ ok: true, removed: key, warning, note: done?.note }),
  };
}
