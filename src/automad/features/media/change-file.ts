import type { AtomicPlan, Planning } from '../../../changes/plan.js';
import { ToolError } from '../../../common/errors.js';
import { firstFew } from '../../../common/paging.js';
import type { AutomadSite } from '../../steps/site.js';
import { extensionOf, type MediaFile, PHOTO_TYPES } from '../../backend/media.js';
import { nameForRename, safeName } from './file-names.js';
import {
  findFile,
  keptState,
  type MediaFolder,
  occupantOf,
  openFolder,
  storedReply,
  whyNoCopy,
} from './media-folder.js';
import { type MediaStep, placeText } from '../../steps/media-step.js';
import { mediaStoreOf } from './media-store.js';
import { relinkSteps, usersOf } from './referring-documents.js';
import { isChange, type RelinkStep } from '../../steps/relink-step.js';

interface FileArguments {
  url?: string;
  filename: string;
}

export async function planDelete(
  args: FileArguments,
  site: AutomadSite,
  planning: Planning,
): Promise<AtomicPlan<MediaStep>> {
  const folder = await openFolder(site, args.url);
  const file = findFile(folder, args.filename);
  const place = { url: folder.url, name: file.name };
  const before = await keptState(site, file, planning.blobs);
  const undoName = mediaStoreOf(site).keepsName(file.name) ? undefined : safeName(file.name);
  const used_by = firstFew(await usersOf(site, file, planning));
  return {
    summary: `Delete ${placeText(place)}`,
    target: file.path,
    confirm: used_by && 'Content still refers to it.',
    irreversible: before.content
      ? undoName && `A live site cannot store this name again, so undo brings the file back as ${undoName}.`
      : `${whyNoCopy(file)} Undo cannot bring it back.`,
    preview: { used_by },
    steps: [{ kind: 'media', ...place, before, after: null, undoName }],
    reply: () => ({ ok: true, deleted: file.path, used_by }),
  };
}

/** Copies the file, redirects the references and deletes the original, so that no page is without it in between. */
async function planRelocation(
  site: AutomadSite,
  { from, file, to, name }: { from: MediaFolder; file: MediaFile; to: MediaFolder; name: string },
  planning: Planning,
): Promise<AtomicPlan<MediaStep | RelinkStep>> {
  const path = to.path + name;
  const about = {
    summary: `${from.path === to.path ? 'Rename' : 'Move'} ${file.path} to ${path}`,
    target: file.path,
  };
  const stored = storedReply(to, name);
  if (path === file.path) return { ...about, steps: [], reply: () => ({ ok: true, ...stored }) };
  const occupant = occupantOf(to, name);
  if (occupant && occupant.path !== file.path)
    throw new ToolError(
      'CONFLICT',
      `${occupant.path} exists already. Choose another name, or delete that file first.`,
    );
  const state = await keptState(site, file, planning.blobs);
  if (!state.content)
    throw new ToolError('UNSUPPORTED', `${whyNoCopy(file)} Rename or move it in the dashboard.`);

  const add = (copy: string): MediaStep => ({
    kind: 'media',
    url: to.url,
    name: copy,
    before: null,
    after: state,
  });
  const remove = ({ url }: MediaFolder, old: string): MediaStep => ({
    kind: 'media',
    url,
    name: old,
    before: state,
    after: null,
  });
  const relinks = await relinkSteps(site, file.path, path, planning);
  // Where the file system ignores letter case, the two names are one file, so a spare copy holds it meanwhile.
  const spare = `${state.content.slice(-16)}.${extensionOf(name)}`;
  const steps = occupant
    ? [add(spare), remove(from, file.name), add(name), ...relinks, remove(to, spare)]
    : [add(name), ...relinks, remove(from, file.name)];
  const updatedIn = (done: (MediaStep | RelinkStep)[]): string[] | undefined =>
    firstFew(done.flatMap((step) => (step.kind === 'media-relink' && isChange(step) ? step.ref : [])));
  return {
    ...about,
    confirm: 'Its old address stops working.',
    irreversible: mediaStoreOf(site).keepsName(file.name)
      ? undefined
      : `A live site cannot store the name ${file.name} again, so this cannot be undone.`,
    preview: { path, references_updated_in: updatedIn(steps) },
    steps,
    reply: (done) => ({ ok: true, ...stored, references_updated_in: updatedIn(done) }),
  };
}

export async function planRename(
  args: FileArguments & { new_name: string },
  site: AutomadSite,
  planning: Planning,
): Promise<AtomicPlan<MediaStep | RelinkStep>> {
  const from = await openFolder(site, args.url);
  const file = findFile(from, args.filename);
  const name = nameForRename(args.new_name, file.name, await mediaStoreOf(site).allowedTypes());
  return planRelocation(site, { from, file, to: from, name }, planning);
}

export async function planMove(
  args: FileArguments & { target_url: string },
  site: AutomadSite,
  planning: Planning,
): Promise<AtomicPlan<MediaStep | RelinkStep>> {
  const from = await openFolder(site, args.url);
  const file = findFile(from, args.filename);
  const to = await openFolder(site, args.target_url);
  const name = to.path === from.path ? file.name : safeName(file.name);
  return planRelocation(site, { from, file, to, name }, planning);
}

export async function planCaption(
  args: FileArguments & { caption: string },
  site: AutomadSite,
): Promise<AtomicPlan<MediaStep>> {
  const folder = await openFolder(site, args.url);
  const file = findFile(folder, args.filename);
  const { name, size, path } = file;
  if (!PHOTO_TYPES.includes(extensionOf(name)))
    throw new ToolError('VALIDATION', `Automad keeps captions only for ${PHOTO_TYPES.join(', ')} files.`);
  if (!mediaStoreOf(site).keepsName(name))
    throw new ToolError(
      'VALIDATION',
      `Automad would rename ${name} while it saves the caption. Rename it to ${safeName(name)} first.`,
    );
  const place = { url: folder.url, name };
  const caption = args.caption.trim();
  const step: MediaStep = {
    kind: 'media',
    ...place,
    before: { size, caption: file.caption },
    after: { size, caption },
  };
  return {
    summary: `Caption ${placeText(place)}`,
    target: path,
    steps: caption === file.caption ? [] : [step],
    reply: () => ({ ok: true, path }),
  };
}
