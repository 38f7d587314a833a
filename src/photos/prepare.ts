import { bytesIn, type Content } from '../common/content.js';
import { messageOf, ToolError } from '../common/errors.js';
import { videoWithoutPlace } from './boxes.js';
import {
  type Format,
  formatOf,
  type Inspected,
  inspectImage,
  isImageFormat,
  MOST_MEGAPIXELS,
  type Size,
} from './inspect.js';
import { namesPlace } from './location.js';

const WEB_NAME = /\.(jpe?g|png|gif|webp)$/i;
const IMAGE_NAME = /\.(jpe?g|png|gif|webp|avif|tiff?)$/i;
/** Images that we cannot write. Most raw files are TIFF inside. */
const OTHER_IMAGE_NAME = /\.(psd|psb|jxl|jp2|dng|cr[23]|nef|arw|raf|orf|rw2|pef|srw)$/i;
/** Drawing programs break the data into lines. */
const EMBEDDED = /(data:image\/[\w.+-]{1,20};base64,)([^"')<]*)/gi;
/** One without an end takes the rest, so that the file is read once. */
const SVG_METADATA = /<metadata(?:\s[^<>]*)?(?<!\/)>[^]*?(?:(<\/metadata\s*>)|$)/g;
const EXPORT = 'Export it as a JPEG (on macOS: sips -s format jpeg IN --out OUT.jpg), and send that';

export interface PhotoOptions {
  /** Only checks that the file is what its name says. */
  keepOriginal?: boolean;
  keepSize?: boolean;
}

export interface Prepared<Bytes extends Content = Buffer> extends Partial<Size> {
  /** The very bytes that were given, when nothing had to be done. */
  bytes: Bytes;
  /** What was done to the file, or what a kept original gives away. */
  photo?: string;
  animated?: boolean;
}

function unsafe(name: string, why: string): ToolError {
  return new ToolError(
    'VALIDATION',
    `${name} cannot be freed of location and camera data: ${why}. ${EXPORT}, or pass keep_original: true to publish it as it is.`,
  );
}

function requireFittingName(name: string, format: Format | undefined): void {
  const isForWeb = isImageFormat(format) && format !== 'tiff' && format !== 'avif';
  if (WEB_NAME.test(name) ? isForWeb : !IMAGE_NAME.test(name) || isImageFormat(format)) return;
  const repair =
    format && format !== 'svg' && format !== 'video' ? EXPORT : 'Send a whole image under that name';
  throw new ToolError('VALIDATION', `${name} holds ${format?.toUpperCase() ?? 'no image'} data. ${repair}.`);
}

function inspectWhole(name: string, bytes: Buffer, format: Inspected['format']): Inspected {
  const image = inspectImage(bytes, format);
  // Base64 that a model wrote often stops early.
  if (!image) throw new ToolError('VALIDATION', `${name} is cut short or damaged. Send the whole image.`);
  const most = MOST_MEGAPIXELS[format === 'jpeg' ? format : 'other'];
  if (image.width * image.height <= most * 1e6) return image;
  throw new ToolError(
    'VALIDATION',
    `${name} has ${image.width}x${image.height} pixels; the limit is ${most} million. Reduce it in an image editor.`,
  );
}

async function cleaned(bytes: Buffer, image: Inspected, keepSize: boolean | undefined): Promise<Prepared> {
  const { width, height, marks, orientation, hasMetadata, hasPlace, stripped } = image;
  const animated = marks.has('animation');
  const webSize = keepSize ? undefined : image.webSize;
  const encoder = (): Promise<typeof import('./encode.js')> => import('./encode.js');
  const converts = marks.has('profile') && !animated && (await (await encoder()).dependsOnProfile(bytes));
  const done = [
    orientation > 1 && 'turned upright',
    webSize && (webSize.width < width ? `reduced from ${width}x${height}` : 'compressed'),
    converts && 'colours converted to sRGB',
    hasMetadata &&
      `${hasPlace ? 'location and other metadata' : 'metadata'} (camera, dates, credits) removed`,
  ].filter(Boolean);
  if (done.length === 0) return { bytes, width, height, animated };
  const cutsOnly = stripped && hasMetadata && done.length === 1;
  if (animated && !cutsOnly) throw new Error('it is animated');
  const result = cutsOnly
    ? { bytes: stripped(), width, height }
    : await (await encoder()).encode(bytes, image, !keepSize);
  return { ...result, animated, photo: done.join('; ') };
}

/** A drawing holds the photos that were placed in it as they came. Undefined for one that names no place. */
async function svgWithoutPlace(name: string, bytes: Buffer): Promise<Buffer | undefined> {
  const original = bytes.toString('latin1');
  const drawing = original.replace(SVG_METADATA, (element, end?: string) =>
    end && namesPlace(Buffer.from(element, 'latin1')) ? '' : element,
  );
  let [result, at] = ['', 0];
  for (const { 0: whole, 1: start, 2: data, index } of drawing.matchAll(EMBEDDED)) {
    const photo = Buffer.from(data!.replace(/&#\w+;/g, ''), 'base64');
    const format = formatOf(photo);
    if (!isImageFormat(format)) continue;
    const image = inspectImage(photo, format);
    if (!(image ? image.hasPlace : namesPlace(photo))) continue;
    const clean = await cleaned(photo, inspectWhole(`A photo in ${name}`, photo, format), true);
    result += drawing.slice(at, index) + start + clean.bytes.toString('base64');
    at = index + whole.length;
  }
  result += drawing.slice(at);
  return result === original ? undefined : Buffer.from(result, 'latin1');
}

/**
 * Makes a file fit to publish: an image comes out upright, of web size, in sRGB and without metadata, and a video
 * or an SVG without its location. Any other file passes. Equal input gives equal bytes, and a result passes unchanged.
 * Only an image is read whole.
 */
export function preparePhoto(name: string, bytes: Buffer, options?: PhotoOptions): Promise<Prepared>;
export function preparePhoto(
  name: string,
  bytes: Content,
  options?: PhotoOptions,
): Promise<Prepared<Content>>;
export async function preparePhoto(
  name: string,
  bytes: Content,
  options: PhotoOptions = {},
): Promise<Prepared<Content>> {
  const { keepOriginal, keepSize } = options;
  const format = formatOf(bytes);
  requireFittingName(name, format);
  const refuse = (error: unknown): never => {
    throw unsafe(name, messageOf(error).split('\n', 1)[0]!);
  };
  if (isImageFormat(format) && !OTHER_IMAGE_NAME.test(name)) {
    const whole = bytesIn(bytes);
    const image = inspectWhole(name, whole, format);
    const { width, height, marks, hasPlace } = image;
    const photo = hasPlace ? 'kept as it is: anyone can read where it was taken' : undefined;
    if (keepOriginal) return { bytes, width, height, photo, animated: marks.has('animation') };
    const result = await cleaned(whole, image, keepSize).catch(refuse);
    return result.bytes === whole ? { ...result, bytes } : result;
  }
  if (keepOriginal) return { bytes };
  if (format === 'heic') throw unsafe(name, 'it is HEIC');
  if (OTHER_IMAGE_NAME.test(name) && namesPlace(bytesIn(bytes)))
    throw unsafe(name, 'its format cannot be written');
  const placeless =
    format === 'video'
      ? videoWithoutPlace(bytes)
      : /\.svg$/i.test(name) && (await svgWithoutPlace(name, bytesIn(bytes)).catch(refuse));
  return placeless ? { bytes: placeless, photo: 'location removed' } : { bytes };
}
