import type { Findings } from '../../../audit/findings.js';
import { type Fault, todo } from '../../../audit/rules.js';
import type { Call } from '../../../common/call.js';
import { bytesIn } from '../../../common/content.js';
import { formatOf, type Inspected, inspectImage, isImageFormat } from '../../../photos/inspect.js';
import { namesPlace } from '../../../photos/location.js';
import type { MediaFile, MediaStore } from '../../backend/media.js';
import { extensionOf, PHOTO_TYPES } from '../../model/media-files.js';
import { fetchAhead } from './fetch-ahead.js';
import { type FolderOfFiles, placeOfFile } from './media-folders.js';
import type { Targets } from './targets.js';

const IMAGE_TYPES = new Set([...PHOTO_TYPES, 'avif', 'tif', 'tiff']);

const LOCATED: Fault = {
  rule: 'site/photo-location',
  message: 'Anyone who downloads the file can read where it was taken.',
};

const isImage = (name: string): boolean => IMAGE_TYPES.has(extensionOf(name));

function* photoFaults(
  image: Inspected,
  file: MediaFile,
  url: string | undefined,
  targets: Targets,
): Generator<Fault> {
  const optimize = { action: 'media.optimize', url, filename: file.name };
  if (image.hasPlace) {
    yield { ...LOCATED, repair: { calls: [{ ...optimize, keep_size: true }] } };
  }
  if (image.orientation > 1) {
    const message = 'Only a tag turns the photo upright, and the copies that Automad shows lose it.';
    yield { rule: 'site/photo-orientation', message, repair: { calls: [{ ...optimize, keep_size: true }] } };
  }
  // A file that is only linked is a download, which may be meant to be large.
  if (image.webSize && !targets.isOnlyLinked(file.path)) {
    const message = `The image has ${image.width}x${image.height} pixels and ${file.size}.`;
    yield { rule: 'perf/oversized-image', message, repair: { calls: [optimize] } };
  }
}

/** Reads every image whole, because metadata may lie at its very end. Returns the paths that could not be read. */
export async function checkPhotos(
  folders: FolderOfFiles[],
  media: MediaStore,
  { findings, targets }: { findings: Findings; targets: Targets },
  call: Call,
): Promise<string[]> {
  const photos: { folder: FolderOfFiles; file: MediaFile }[] = [];
  const withImages = folders.filter(({ names }) => names.some(isImage));
  for await (const [folder, files] of fetchAhead(
    withImages,
    ({ page }) => media.list(page?.url),
    call,
    'Listing images',
  )) {
    const wanted = new Set(folder.names.filter(isImage));
    for (const file of files) if (wanted.has(file.name)) photos.push({ folder, file });
  }

  const unread: string[] = [];
  const read = ({ file }: { file: MediaFile }): Promise<Buffer | undefined> =>
    media
      .read(file)
      .then((content) => content && bytesIn(content))
      .catch(() => undefined);
  for await (const [{ folder, file }, bytes] of fetchAhead(photos, read, call, 'Reading images')) {
    const format = bytes && formatOf(bytes);
    const image = bytes && isImageFormat(format) ? inspectImage(bytes, format) : undefined;
    if (!image && bytes && namesPlace(bytes)) {
      const source = { path: todo('a JPEG export of it'), filename: file.name };
      const repair = { calls: [{ action: 'media.upload', url: folder.page?.url, source, overwrite: true }] };
      const hint = 'It is damaged, or not of the type that its name says. Replace it.';
      findings.add({ ...LOCATED, hint, repair }, placeOfFile(folder, file.name));
    } else if (!image) unread.push(file.path);
    for (const fault of image ? photoFaults(image, file, folder.page?.url, targets) : [])
      findings.add(fault, placeOfFile(folder, file.name));
  }
  return unread;
}
