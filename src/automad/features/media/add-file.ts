import { unescape } from 'node:querystring';
import type { AtomicPlan, Planning } from '../../../changes/plan.js';
import { ToolError } from '../../../common/errors.js';
import { ALT_PLACEHOLDER } from '../../../common/placeholders.js';
import { storedName } from '../../../workspace/near-files.js';
import { extensionOf } from '../../model/media-files.js';
import { type MediaStep, placeText } from '../../steps/media-change.js';
import type { AutomadSite } from '../../steps/site.js';
import { lastName, nameForNewFile } from './file-names.js';
import {
  keptState,
  type MediaFolder,
  occupantOf,
  openFolder,
  type PhotoFacts,
  photoFacts,
  type StoredFile,
  storedReply,
} from './media-folder.js';
import type { DownloadRules } from '../../../common/public-download.js';
import { type NewFile, readSource, type UploadSource } from './upload-source.js';

export interface AddPreview extends StoredFile, PhotoFacts {}

export interface AddReply extends AddPreview {
  ok: true;
}

type AddPlan = AtomicPlan<MediaStep, AddReply, AddPreview>;

/** The preview is 20 pixels wide. */
const THINNEST = 40;

interface Destination {
  url?: string;
  overwrite?: boolean;
  keep_original?: boolean;
}

async function planAdd(
  site: AutomadSite,
  folder: MediaFolder,
  file: NewFile,
  { overwrite, keep_original: keepOriginal }: Destination,
  { blobs }: Planning,
): Promise<AddPlan> {
  const media = site.backend.media;
  // An existing file is replaced under its own name, which is the one that content refers to.
  const sameName = storedName(
    file.name,
    folder.files.map(({ name }) => name),
  );
  const name =
    sameName && media.keepsName(sameName)
      ? sameName
      : nameForNewFile(file.name, file.mimeType, await media.allowedTypes());
  const place = { url: folder.url, name };
  if (file.bytes.length === 0)
    throw new ToolError('VALIDATION', `${name} is empty. Send a file with content.`);
  const { preparePhoto } = await import('../../../photos/prepare.js');
  const prepared = await preparePhoto(name, file.bytes, { keepOriginal });
  const stored: AddPreview = { ...storedReply(folder, name), ...photoFacts(prepared) };
  // An image block shows a still, fails on an animated WebP, and fails when its preview is less than a pixel high.
  if (prepared.animated || (stored.width ?? 0) > (stored.height ?? 0) * THINNEST)
    stored.markdown = `<figure class="original"><img src="${stored.path}" alt="${ALT_PLACEHOLDER}" width="${stored.width}" height="${stored.height}"></figure>`;

  const occupant = occupantOf(folder, name) ?? folder.files.find((other) => other.name === sameName);
  if (occupant && occupant.name !== name) {
    throw new ToolError(
      'CONFLICT',
      `The file would be stored as ${name}, beside ${occupant.name}. Rename that one to ${name} and overwrite it, or choose another name.`,
    );
  }
  const before = occupant ? await keptState(site, occupant, blobs) : null;
  const after = { size: stored.size, caption: before?.caption ?? '', content: blobs.add(prepared.bytes) };
  const isThere = before?.content === after.content;
  if (before && !isThere && !overwrite) {
    throw new ToolError(
      'CONFLICT',
      `${placeText(place)} exists with other content. Give it another name (source.filename in upload, filename in import), or pass overwrite:true.`,
    );
  }
  return {
    summary: `${before ? 'Replace' : 'Upload'} ${placeText(place)}`,
    target: folder.path + name,
    preview: stored,
    steps: isThere ? [] : [{ kind: 'media', ...place, before, after }],
    reply: () => ({ ok: true, ...stored }),
  };
}

export async function planUpload(
  { source, ...destination }: Destination & { source: UploadSource },
  site: AutomadSite,
  planning: Planning,
): Promise<AddPlan> {
  const file = readSource(site, source, await site.backend.media.allowedTypes());
  return planAdd(site, await openFolder(site, destination.url), file, destination, planning);
}

export async function planImport(
  { import_url, filename, ...destination }: Destination & { import_url: string; filename?: string },
  site: AutomadSite,
  planning: Planning,
  rules?: DownloadRules,
): Promise<AddPlan> {
  const folder = await openFolder(site, destination.url);
  const { source } = site.settings;
  const { downloadPublic } = await import('../../../common/public-download.js');
  const {
    bytes,
    contentType,
    url: finalUrl,
  } = await downloadPublic(import_url, planning.signal, rules, source.type === 'live' ? source : undefined);
  if (/^text\/html/i.test(contentType ?? ''))
    throw new ToolError('VALIDATION', 'import_url leads to a web page. Use the address of the file itself.');
  const names = [new URL(import_url.trim()), finalUrl].map(({ pathname }) => lastName(unescape(pathname)));
  const allowedTypes = await site.backend.media.allowedTypes();
  const name = filename ?? names.find((one) => allowedTypes.includes(extensionOf(one))) ?? names[0]!;
  return planAdd(site, folder, { bytes, name, mimeType: contentType }, destination, planning);
}
