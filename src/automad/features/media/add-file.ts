import { unescape } from 'node:querystring';
import type { AtomicPlan, Planning } from '../../../changes/plan.js';
import { ToolError } from '../../../common/errors.js';
import { extensionOf, PHOTO_TYPES, sizeText } from '../../model/media-files.js';
import { type MediaStep, placeText } from '../../steps/media-change.js';
import type { AutomadSite } from '../../steps/site.js';
import { lastName, nameForNewFile } from './file-names.js';
import {
  keptState,
  type MediaFolder,
  occupantOf,
  openFolder,
  type StoredFile,
  storedReply,
} from './media-folder.js';
import type { DownloadRules } from './public-download.js';
import { type NewFile, readSource, type UploadSource } from './upload-source.js';

export interface AddPreview extends StoredFile {
  size: string;
  width?: number;
  height?: number;
}

export interface AddReply extends AddPreview {
  ok: true;
}

type AddPlan = AtomicPlan<MediaStep, AddReply, AddPreview>;

interface Destination {
  url?: string;
  overwrite?: boolean;
}

/** Whether an image has the end that its format calls for. Base64 written by a model often has not. */
const IS_WHOLE: Record<string, (bytes: Buffer) => boolean> = {
  png: (bytes) => bytes.includes('IEND'),
  jpg: (bytes) => bytes.lastIndexOf('ffd9', -1, 'hex') > bytes.indexOf('ffda', 0, 'hex'),
  webp: (bytes) => bytes.length >= bytes.readUInt32LE(4) + 8,
  gif: () => true,
};

/** An image that Automad cannot decode shows as an empty box. */
async function imageDimensions(name: string, bytes: Buffer): Promise<Pick<AddPreview, 'width' | 'height'>> {
  if (!PHOTO_TYPES.includes(extensionOf(name))) return {};
  const { imageSize } = await import('image-size');
  let found: ReturnType<typeof imageSize> | undefined;
  try {
    found = imageSize(bytes);
  } catch {
    // Reported below, like any other type.
  }
  const { type = '', width, height } = found ?? {};
  if (IS_WHOLE[type]?.(bytes)) return { width, height };
  const problem = type in IS_WHOLE ? 'is cut short' : `holds ${type ? type.toUpperCase() : 'no image'} data`;
  throw new ToolError(
    'VALIDATION',
    `${name} ${problem}. Send a whole JPEG, PNG, GIF or WebP image under that name.`,
  );
}

/** An image block shows a resized copy, which Automad cannot make of an animated WebP. */
function animationMarkup(path: string, bytes: Buffer): { markdown?: string } {
  const isAnimated = bytes.toString('latin1', 8, 16) === 'WEBPVP8X' && (bytes[20]! & 2) !== 0;
  return isAnimated ? { markdown: `<figure><img src="${path}" alt="alt text"></figure>` } : {};
}

async function planAdd(
  site: AutomadSite,
  folder: MediaFolder,
  file: NewFile,
  overwrite: boolean | undefined,
  { blobs }: Planning,
): Promise<AddPlan> {
  const media = site.backend.media;
  const { bytes } = file;
  // An existing file is replaced under its own name, which is the one that content refers to.
  const sameName = folder.files.find(({ name }) => name === file.name && media.keepsName(name));
  const name = sameName?.name ?? nameForNewFile(file.name, file.mimeType, await media.allowedTypes());
  const place = { url: folder.url, name };
  if (bytes.length === 0) throw new ToolError('VALIDATION', `${name} is empty. Send a file with content.`);
  const size = sizeText(bytes.length);
  const stored: AddPreview = {
    ...storedReply(folder, name),
    size,
    ...(await imageDimensions(name, bytes)),
    ...animationMarkup(folder.path + name, bytes),
  };

  const occupant = occupantOf(folder, name) ?? folder.files.find((other) => other.name === file.name);
  if (occupant && occupant.name !== name) {
    throw new ToolError(
      'CONFLICT',
      `The file would be stored as ${name}, beside ${occupant.name}. Rename that one to ${name} and overwrite it, or choose another name.`,
    );
  }
  const before = occupant ? await keptState(site, occupant, blobs) : null;
  const after = { size, caption: before?.caption ?? '', content: blobs.add(bytes) };
  const isThere = before?.content === after.content;
  if (before && !isThere && !overwrite) {
    throw new ToolError(
      'CONFLICT',
      `${placeText(place)} exists with other content. Choose another name, or pass overwrite:true.`,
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
  { url, source, overwrite }: Destination & { source: UploadSource },
  site: AutomadSite,
  planning: Planning,
): Promise<AddPlan> {
  const file = readSource(site, source, await site.backend.media.allowedTypes());
  return planAdd(site, await openFolder(site, url), file, overwrite, planning);
}

export async function planImport(
  { url, import_url, filename, overwrite }: Destination & { import_url: string; filename?: string },
  site: AutomadSite,
  planning: Planning,
  rules?: DownloadRules,
): Promise<AddPlan> {
  const folder = await openFolder(site, url);
  const { downloadPublic } = await import('./public-download.js');
  const { bytes, contentType, url: finalUrl } = await downloadPublic(import_url, planning.signal, rules);
  if (/^text\/html/i.test(contentType ?? ''))
    throw new ToolError('VALIDATION', 'import_url leads to a web page. Use the address of the file itself.');
  const names = [new URL(import_url.trim()), finalUrl].map(({ pathname }) => lastName(unescape(pathname)));
  const allowedTypes = await site.backend.media.allowedTypes();
  const name = filename ?? names.find((one) => allowedTypes.includes(extensionOf(one))) ?? names[0]!;
  return planAdd(site, folder, { bytes, name, mimeType: contentType }, overwrite, planning);
}
