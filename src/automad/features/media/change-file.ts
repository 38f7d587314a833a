import type { AtomicPlan, Planning } from '../../../changes/plan.js';
import { ToolError } from '../../../common/errors.js';
import type { MediaFile } from '../../backend/media.js';
import { extensionOf, PHOTO_TYPES } from '../../model/media-files.js';
import { filesFolder } from '../../model/moves.js';
import { slugOf } from '../../model/slug.js';
import { type FileState, type MediaStep, placeText, whyNoCopy } from '../../steps/media-change.js';
import { storableName } from '../../steps/move-consequences.js';
import type { AutomadSite } from '../../steps/site.js';
import { nameForRename, safeName } from './file-names.js';
import {
  findFile,
  keptState,
  type MediaFolder,
  occupantOf,
  openFolder,
  type StoredFile,
  storedReply,
} from './media-folder.js';

export interface FileArguments {
  url?: string;
  filename: string;
}

export interface MediaDeleteReply {
  ok: true;
  deleted: string;
}

export async function planDelete(
  args: FileArguments,
  site: AutomadSite,
  planning: Planning,
): Promise<AtomicPlan<MediaStep, MediaDeleteReply>> {
  const folder = await openFolder(site, args.url);
  const file = findFile(folder, args.filename);
  const place = { url: folder.url, name: file.name };
  const before = await keptState(site, file, planning.blobs);
  const undoName = site.backend.media.keepsName(file.name) ? undefined : safeName(file.name);
  return {
    summary: `Delete ${placeText(place)}`,
    target: file.path,
    steps: [{ kind: 'media', ...place, before, after: null, undoName }],
    reply: () => ({ ok: true, deleted: file.path }),
  };
}

export interface RelocationPreview {
  path: string;
}

export interface RelocationReply extends StoredFile {
  ok: true;
}

type RelocationPlan = AtomicPlan<MediaStep, RelocationReply, RelocationPreview>;

/** Where the old file is kept, no step runs after the references, so none knows a folder's plain name. */
async function presentFolder({ backend }: AutomadSite, folder: string): Promise<string> {
  const names = folder.split('/');
  if (names.every((name) => name === '' || storableName(backend, name) === name)) return folder;
  const plain = (path: string): string => path.replace(/[^/]+/g, (name) => slugOf(name));
  const folders = (await backend.listPages()).map(filesFolder);
  return folders.includes(folder)
    ? folder
    : (folders.find((other) => plain(other) === plain(folder)) ?? folder);
}

interface Relocation {
  from: MediaFolder;
  file: MediaFile;
  to: MediaFolder;
  name: string;
  /** Set when the content changes on the way. */
  becomes?: FileState;
}

/** Copies the file and then deletes the original, and references follow in between. */
export async function planRelocation(
  site: AutomadSite,
  { from, file, to, name, becomes }: Relocation,
  planning: Planning,
): Promise<RelocationPlan> {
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
    after: becomes ?? state,
  });
  const remove = ({ url }: MediaFolder, old: string, before: FileState = state): MediaStep => ({
    kind: 'media',
    url,
    name: old,
    before,
    after: null,
  });
  const relocates: [string, string] = [file.path, path];
  // Where the file system ignores letter case, the two names are one file, so a spare copy holds it meanwhile.
  const spare = `${state.content.slice(-16)}.${extensionOf(name)}`;
  const between = occupant
    ? [remove(from, file.name), add(name)].map((step) => ({ ...step, makesWay: true }))
    : [];
  const [first, last] = occupant
    ? [add(spare), remove(to, spare, becomes)]
    : [add(name), remove(from, file.name)];
  return {
    ...about,
    preview: { path },
    steps: [{ ...first, relocates }, ...between, { ...last, relocates }],
    async reply(done) {
      // A live site may have given the page's folder a plain name on the way.
      const arrived = done.at(-1)?.relocates?.[1] ?? path;
      const folder = await presentFolder(site, arrived.slice(0, -name.length));
      return { ok: true, ...storedReply({ ...to, path: folder }, name) };
    },
  };
}

export async function planRename(
  args: FileArguments & { new_name: string },
  site: AutomadSite,
  planning: Planning,
): Promise<RelocationPlan> {
  const from = await openFolder(site, args.url);
  const file = findFile(from, args.filename);
  const name = nameForRename(args.new_name, file.name, await site.backend.media.allowedTypes());
  return planRelocation(site, { from, file, to: from, name }, planning);
}

export async function planMove(
  args: FileArguments & { target_url: string },
  site: AutomadSite,
  planning: Planning,
): Promise<RelocationPlan> {
  const from = await openFolder(site, args.url);
  const file = findFile(from, args.filename);
  const to = await openFolder(site, args.target_url);
  const name = to.path === from.path ? file.name : safeName(file.name);
  return planRelocation(site, { from, file, to, name }, planning);
}

export interface CaptionReply {
  ok: true;
  path: string;
}

export async function planCaption(
  args: FileArguments & { caption: string },
  site: AutomadSite,
): Promise<AtomicPlan<MediaStep, CaptionReply>> {
  const folder = await openFolder(site, args.url);
  const file = findFile(folder, args.filename);
  const { name, size, path } = file;
  if (!PHOTO_TYPES.includes(extensionOf(name)))
    throw new ToolError('VALIDATION', `Automad keeps captions only for ${PHOTO_TYPES.join(', ')} files.`);
  if (!site.backend.media.keepsName(name))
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
