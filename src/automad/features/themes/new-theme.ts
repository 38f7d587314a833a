import type { AtomicPlan, Planning } from '../../../changes/plan.js';
import { ToolError } from '../../../common/errors.js';
import { decodeText, isBinary } from '../../../workspace/text-file.js';
import type { Workspace } from '../../../workspace/workspace.js';
import { revisionOfFiles, type ThemeFolderStep } from '../../steps/theme-folder-step.js';
import { listOf } from '../../templates/analysis/manifest-checks.js';
import { checkThemeManifest } from '../../templates/syntax/syntax-check.js';
import { findThemes, isTheme } from '../../templates/theme-finder.js';
import { MANIFEST } from '../../templates/theme-path.js';
import { type ThemeEntry, themeEntry } from './list-themes.js';
import type { SourceFiles } from './source-files.js';

const KEY = /^(\w[\w.-]{0,99}\/)?\w[\w.-]{0,99}$/;

/** Refuses a key that is taken, or under which Automad would not find a theme. */
export function checkNewKey(themes: Workspace, key: string): void {
  // PHP renumbers an array key that is all digits.
  if (!KEY.test(key) || /^\d+$|node_modules/.test(key)) {
    throw new ToolError(
      'VALIDATION',
      `"${key}" cannot be a theme's folder. Pass theme, such as my-theme or vendor/name.`,
    );
  }
  themes.locate(key, 'write');
  if (themes.kindOf(key))
    throw new ToolError('CONFLICT', `${key} exists already. Pass another folder as theme, or uninstall it.`);
  const outer = findThemes(themes.root).find((theme) => key.startsWith(`${theme.key}/`));
  if (outer) {
    throw new ToolError(
      'CONFLICT',
      `Automad would not find ${key} inside the theme ${outer.key}. Pass another folder as theme.`,
    );
  }
}

/** One wrong type in any installed theme's manifest takes the dashboard down, active or not. */
async function checkManifests({ files, skipped }: SourceFiles): Promise<void> {
  if (!isTheme([...files.keys()].filter((path) => !path.includes('/')))) {
    throw new ToolError(
      'VALIDATION',
      `The copy would be no theme, because ${listOf(skipped)} cannot be copied. Replace links with files.`,
    );
  }
  for (const [path, { bytes }] of files) {
    if (!MANIFEST.test(path) || isBinary(bytes)) continue;
    const [problem] = await checkThemeManifest(path, decodeText(bytes, path));
    if (problem)
      throw new ToolError('VALIDATION', `Nothing was installed. ${path}:${problem.line}: ${problem.message}`);
  }
}

export interface NewThemePreview {
  files: number;
  skipped?: string;
}

export interface NewThemeReply extends ThemeEntry, NewThemePreview {
  ok: true;
  /** Set by scaffold. */
  name?: string;
  note?: string;
}

export type NewThemePlan = AtomicPlan<ThemeFolderStep, NewThemeReply, NewThemePreview>;

/** The plan that adds `source` as the theme `key`. */
export async function planNewTheme(
  themes: Workspace,
  { key, summary, name }: { key: string; summary: string; name?: string },
  source: SourceFiles,
  { blobs }: Planning,
): Promise<NewThemePlan> {
  await checkManifests(source);
  const files = [...source.files].map(([path, { bytes, executable }]) => {
    themes.locate(`${key}/${path}`, 'write');
    return { path, blob: blobs.add(bytes), mode: executable ? 0o755 : undefined };
  });
  const about: NewThemePreview = { files: files.length, skipped: listOf(source.skipped) || undefined };
  return {
    summary,
    target: key,
    preview: about,
    steps: [{ kind: 'theme-folder', key, does: 'add', revision: revisionOfFiles(files), files }],
    reply: ([done]): NewThemeReply => {
      const [theme = { key, templates: [] }] = findThemes(themes.root, key);
      return { ok: true, ...themeEntry(themes, theme), ...about, name, note: done?.note };
    },
  };
}
