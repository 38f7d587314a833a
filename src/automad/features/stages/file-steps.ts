import { type BlobId, blobIdOf } from '../../../changes/blobs.js';
import { FileChanges } from '../../../changes/file-steps.js';
import { ToolError } from '../../../common/errors.js';
import { SETTINGS, type Settings } from '../../backend/config.js';
import type { MediaFile } from '../../backend/media.js';
import type { FileOwner } from '../../backend/overlay/media.js';
import type { Overlay } from '../../backend/overlay/overlay.js';
import { type ConfigStep, differing, pick, readSiteConfig } from '../../steps/config-step.js';
import { type FileState, type MediaStep, whyNoCopy } from '../../steps/media-change.js';
import type { ThemeFileStep } from '../../steps/theme-file-step.js';
import { revisionOfFiles, type ThemeFolderStep, themeRevision } from '../../steps/theme-folder-step.js';
import type { Convergence } from './convergence.js';

/** What a step does to a file: only `add` is out of sight, and `remove` has to wait until no page uses the file. */
export type FilePhase = 'add' | 'change' | 'remove';

async function fileIn(overlay: Overlay, owner: FileOwner, name: string): Promise<MediaFile | undefined> {
  return (await overlay.media.list(owner?.url)).find((file) => file.name === name);
}

/** Brings the media of the pages that exist by now to their final state, as far as that belongs to one phase. */
export async function convergeMedia(work: Convergence, phase: FilePhase): Promise<void> {
  const { wanted, planning } = work;
  const now = work.now.backend;
  for (const [owner, changes] of wanted.media.changes) {
    const current = owner && work.counterpart(owner);
    if (owner && !(owner.isInTree && current)) continue;
    for (const [name, change] of changes) {
      const [old, next] = [await fileIn(now, current, name), await fileIn(wanted, owner, name)];
      if (phase !== (old ? (next ? 'change' : 'remove') : next && 'add')) continue;
      const stateOf = (file: MediaFile | undefined, content?: BlobId): FileState | null =>
        file ? { size: file.size, caption: file.caption, content } : null;
      const hasBytes = change.bytes !== undefined;
      const oldBytes = old && hasBytes ? await now.media.read(old) : undefined;
      const newBytes = next && hasBytes ? await wanted.media.read(next) : undefined;
      if (next && hasBytes && !newBytes)
        throw new ToolError('UNSUPPORTED', `${whyNoCopy(next)} Delete it in the stage, or upload it there.`);
      const isSame = old && next && (!hasBytes || (oldBytes && blobIdOf(oldBytes) === blobIdOf(newBytes!)));
      if (isSame && old.caption === next.caption) continue;
      const [before, after] = [oldBytes, newBytes].map((bytes) =>
        isSame ? undefined : bytes && planning.blobs.add(bytes),
      );
      const step: MediaStep = {
        kind: 'media',
        url: current?.url,
        name,
        before: stateOf(old, before),
        after: stateOf(next, after),
      };
      await work.add(step);
    }
  }
}

function addition(
  { wanted, planning }: Convergence,
  key: string,
  staged: ThemeFolderStep[],
): ThemeFolderStep {
  const { trashed } = wanted.themes.added.get(key)!;
  if (trashed) return staged.findLast((step) => step.trash === trashed.entry)!;
  const files = wanted.themes
    .filesOf(key)
    .flatMap(([path, file]) =>
      file.after
        ? { path: path.slice(key.length + 1), blob: planning.blobs.add(file.read()), mode: file.mode }
        : [],
    );
  return { kind: 'theme-folder', key, does: 'add', revision: revisionOfFiles(files), files };
}

export async function convergeThemes(
  work: Convergence,
  phase: FilePhase,
  staged: ThemeFolderStep[],
): Promise<void> {
  const { themes } = work.wanted;
  if (!themes.isChanged) return;
  const workspace = work.now.themes;
  const remove = async (key: string): Promise<void> => {
    if (workspace.kindOf(key))
      await work.add({
        kind: 'theme-folder',
        key,
        does: 'remove',
        revision: themeRevision(workspace, key),
      } as ThemeFolderStep);
  };
  for (const key of phase === 'add' ? themes.added.keys() : []) {
    if (themes.gone.has(key)) await remove(key);
    await work.add(addition(work, key, staged));
  }
  const { blobs } = work.planning;
  const changes = new FileChanges(workspace, blobs);
  for (const [path, file] of themes.files) {
    if (themes.addedAround(path) || file.before === file.after) continue;
    if (phase !== (file.before ? (file.after ? 'change' : 'remove') : 'add')) continue;
    if (file.after) changes.writeBytes(path, file.read(), file.mode);
    else changes.delete(path);
  }
  for (const [index, step] of changes.steps.entries()) {
    // The site's cache is cleared once, after the last.
    const half = index === changes.steps.length - 1 ? 'second' : index === 0 ? 'first' : undefined;
    const { before } = themes.files.get(step.path) ?? step;
    await work.add({ ...step, before, half: changes.steps.length > 1 ? half : undefined } as ThemeFileStep);
  }
  for (const key of phase === 'remove' ? themes.gone : []) if (!themes.added.has(key)) await remove(key);
}

export async function convergeSettings(work: Convergence, staged: ConfigStep[]): Promise<void> {
  if (staged.length === 0) return;
  const wanted: Settings = work.wanted.settings;
  const { settings } = await readSiteConfig(work.now);
  for (const group of new Set(staged.map((step) => step.group))) {
    const names = differing(settings, wanted).filter((name) => SETTINGS[name]?.group === group);
    const step: ConfigStep = {
      kind: 'config',
      group,
      before: pick(settings, names),
      after: pick(wanted, names),
    };
    const [first, ...later] = staged.flatMap((other) => (other.group === group && other.credentials) || []);
    if (names.length > 0 || first) await work.add({ ...step, credentials: first } as ConfigStep);
    for (const credentials of later)
      await work.add({ ...step, before: {}, after: {}, credentials } as ConfigStep);
  }
}
