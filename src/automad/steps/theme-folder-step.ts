import { existsSync, readdirSync, renameSync, rmdirSync, rmSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { type BlobId, blobIdOf, type Blobs } from '../../changes/blobs.js';
import type { StepState } from '../../changes/plan.js';
import { ToolError } from '../../common/errors.js';
import { hashOf } from '../../common/hash.js';
import { makeFolder, unfinishedPathIn, writeAtomically } from '../../workspace/atomic-write.js';
import { LARGEST_FILE_BYTES, type Workspace } from '../../workspace/workspace.js';
import { listOf } from '../templates/analysis/manifest-checks.js';
import { LIBRARIES } from '../templates/theme-path.js';
import { refreshSite, refuseThemeInUse, usersOfTheme } from './served-site.js';
import type { SiteStepKind } from './site-step.js';
import type { AutomadSite } from './site.js';
import { KEPT_THEMES, makePrivateFolder, ThemeTrash } from './theme-trash.js';

export interface NewFile {
  /** Relative to the theme. */
  path: string;
  blob: BlobId;
  mode?: number;
}

/** Adds or removes a whole theme by one rename, so that Automad never sees half of it. */
export interface ThemeFolderStep {
  kind: 'theme-folder';
  key: string;
  does: 'add' | 'remove';
  /** Of the theme's own files, as they are added or as they were when the removal was planned. */
  revision: string;
  /** What a new theme is made of. */
  files?: NewFile[];
  /** The entry of the trash that the theme goes to or comes from. */
  trash?: string;
  /** Why the change does not show at once. */
  note?: string;
}

export function revisionOfFiles(files: { path: string; blob: string }[]): string {
  const own = files.filter(({ path }) => !path.split('/').some((name) => LIBRARIES.has(name)));
  return hashOf(Object.fromEntries(own.map(({ path, blob }) => [path.normalize(), blob]))).slice(0, 16);
}

/** Changes whenever a file of the theme does, libraries aside. */
export function themeRevision(themes: Workspace, key: string): string {
  const files = themes.list({ dir: key, skip: LIBRARIES }).map(({ path, real }) => {
    const { size } = statSync(real);
    const blob = size > LARGEST_FILE_BYTES ? `${size} bytes` : blobIdOf(themes.read(path));
    return { path: path.slice(key.length + 1), blob };
  });
  return revisionOfFiles(files);
}

function createTheme(themes: Workspace, folder: string, { files = [] }: ThemeFolderStep, blobs: Blobs): void {
  const staging = unfinishedPathIn(themes.root);
  // Automad's .htaccess refuses everything below a folder of this name.
  const theme = join(staging, '.trash');
  try {
    makePrivateFolder(staging);
    for (const { path, blob, mode } of files) {
      const file = join(theme, path);
      makeFolder(dirname(file));
      writeAtomically(file, blobs.get(blob), mode ? { mode } : {});
    }
    makeFolder(dirname(folder));
    renameSync(theme, folder);
  } finally {
    rmSync(staging, { recursive: true, force: true });
  }
}

function removeEmptyVendorFolder(themes: Workspace, folder: string): void {
  if (folder !== themes.root && readdirSync(folder).length === 0) rmdirSync(folder);
}

export function themeFolderStepKind(site: AutomadSite): SiteStepKind<ThemeFolderStep> {
  const trashOf = (): ThemeTrash => new ThemeTrash(site.themes.root);

  function stateOfAdding({ key, trash, revision }: ThemeFolderStep, exists: boolean): StepState {
    const waiting = trash !== undefined && trashOf().holds(trash);
    if (exists) return !waiting && themeRevision(site.themes, key) === revision ? 'after' : 'changed';
    if (waiting || trash === undefined) return 'before';
    throw new ToolError(
      'NOT_FOUND',
      `${key} is no longer in the trash, which keeps the last ${KEPT_THEMES} removed themes. Install it again.`,
    );
  }

  async function stateOfRemoving(
    { key, trash, revision }: ThemeFolderStep,
    exists: boolean,
  ): Promise<StepState> {
    if (!exists) return trash === undefined ? 'changed' : 'after';
    await refuseThemeInUse(site, key);
    if (themeRevision(site.themes, key) === revision) return 'before';
    throw new ToolError(
      'CONFLICT',
      `${key} has changed since. Undo the later changes first, or use uninstall.`,
    );
  }

  return {
    async apply(planned, { blobs, remember }) {
      const { themes } = site;
      const folder = themes.locate(planned.key, 'write').real;
      let step = planned;
      if (step.does === 'remove') {
        const trash = trashOf().newEntry();
        remember((step = { ...step, trash }));
        trashOf().put(folder, trash);
        removeEmptyVendorFolder(themes, dirname(folder));
      } else if (step.trash) {
        makeFolder(dirname(folder));
        trashOf().take(step.trash, folder);
      } else {
        createTheme(themes, folder, step, blobs);
      }
      const note = await refreshSite(site);
      return note ? { ...step, note } : step;
    },
    async inspect(step) {
      const exists = existsSync(site.themes.locate(step.key, 'write').real);
      return step.does === 'add' ? stateOfAdding(step, exists) : stateOfRemoving(step, exists);
    },
    invert: ({ kind, key, does, revision, trash }) =>
      does === 'add' ? { kind, key, revision, does: 'remove' } : { kind, key, revision, does: 'add', trash },
    subject: (step) => step.key,
    async rehearse(step, scene) {
      const { key, does } = step;
      await scene.show(step);
      if (does === 'add') return { step, consequences: [{ asks: 'A theme is code that the site runs.' }] };
      const users = await usersOfTheme(site, key, scene);
      const consequences = [
        { asks: `The theme ${key} goes to the trash.` },
        {
          asks:
            users.length > 0
              ? `Blocks or fields of ${listOf(users)} name files of this theme, and lose them.`
              : undefined,
        },
        {
          irreversible: trashOf().isFull()
            ? `The trash keeps ${KEPT_THEMES} themes, so its oldest is deleted for good.`
            : undefined,
        },
      ];
      return { step, consequences, facts: { used_by: users } };
    },
    diff({ key, does, files }) {
      if (files) return files.map(({ path }) => ({ event: `+ ${key}/${path}` }));
      return [
        {
          event:
            does === 'add' ? `restore the theme ${key} from the trash` : `move the theme ${key} to the trash`,
        },
      ];
    },
  };
}
