import { imageSize } from 'image-size';
import { bytesIn, type Content } from '../common/content.js';
import { boxesOf } from './boxes.js';
import { readExif } from './exif.js';
import { namesPlace } from './location.js';
import { mendWebpHeader, type Segment, WALKS } from './segments.js';

const LONGEST_SIDE = 2560;
/** A tall image, such as a screenshot of a whole page, must stay readable. */
const NARROWEST = 1440;
/** A JPEG is too heavy past both. Encoding it anew always ends below the second. */
const HEAVY = { bytes: 2 * 1024 * 1024, bytesPerPixel: 1 };
/** A JPEG is decoded at a fraction of its size, and phones take 200 megapixels. */
export const MOST_MEGAPIXELS = { jpeg: 210, other: 100 };
const MOST_SEGMENTS = 200_000;

/** By content, since a name may lie. */
const FORMATS = {
  jpeg: /^\xFF\xD8\xFF/,
  png: /^\x89PNG\r\n/,
  gif: /^GIF8[79]a/,
  webp: /^RIFF.{4}WEBP/s,
  tiff: /^(II[*+]\0|MM\0[*+])/,
  avif: /^.{4}ftyp(.{4}){0,6}avi[fs]/s,
  heic: /^.{4}ftyp(he[iv][cmsx]|m[is]f1)/s,
  video: /^.{4}(ftyp|moov|mdat|wide)/s,
  svg: /^[^\0]*<svg[\s>]/,
};

export type Format = keyof typeof FORMATS;
export type ImageFormat = Exclude<Format, 'heic' | 'video' | 'svg'>;

export function formatOf(content: Content): Format | undefined {
  const start = bytesIn(content, 0, 512).toString('latin1');
  return (Object.keys(FORMATS) as Format[]).find((format) => FORMATS[format].test(start));
}

export function isImageFormat(format: Format | undefined): format is ImageFormat {
  return format !== undefined && !['heic', 'video', 'svg'].includes(format);
}

export interface Size {
  width: number;
  height: number;
}

interface Contents {
  /** Of Exif: 1 is upright. */
  orientation: number;
  marks: Set<Segment['marks']>;
  /** Whether it holds anything that is not needed to draw it. */
  hasMetadata: boolean;
  hasPlace: boolean;
  /** The same pixels alone. Absent for a format that has to be encoded anew. */
  stripped?: () => Buffer;
}

/** Its size is that of the upright image. */
export interface Inspected extends Contents, Size {
  format: ImageFormat;
  /** Set when it is larger than a page needs. */
  webSize?: Size;
}

function walked(bytes: Buffer, format: keyof typeof WALKS): Contents {
  const [kept, dropped]: [Buffer[], Buffer[]] = [[], []];
  const marks: Contents['marks'] = new Set();
  let orientation: number | undefined;
  let hasMetadata = false;
  let start = 0;
  for (const { end, metadata, exif, marks: mark } of WALKS[format](bytes)) {
    if (end > bytes.length || kept.length + dropped.length > MOST_SEGMENTS) throw new RangeError('Not whole');
    const tags = exif && readExif(exif);
    orientation ??= tags?.orientation;
    hasMetadata ||= metadata !== undefined && !tags?.isTechnical;
    if (metadata) dropped.push(metadata);
    else kept.push(bytes.subarray(start, end));
    marks.add(mark);
    start = end;
  }
  // Phones append a second image, a depth map or a video.
  const trailer = bytes.subarray(start);
  return {
    orientation: orientation ?? 1,
    marks,
    hasMetadata: hasMetadata || trailer.length > 0,
    hasPlace: [...dropped, trailer].some(namesPlace),
    stripped() {
      const image = Buffer.concat(kept);
      if (format === 'webp') mendWebpHeader(image);
      return image;
    },
  };
}

function tiffContents(bytes: Buffer): Contents {
  const { orientation, isTechnical } = readExif(bytes);
  const hasPlace = namesPlace(bytes);
  return { orientation, marks: new Set(['profile']), hasMetadata: hasPlace || !isTechnical, hasPlace };
}

/** An AVIF file is turned by a property of its own, which every decoder applies. */
function avifContents(bytes: Buffer): Contents {
  const boxes = boxesOf(bytes);
  const hasPlace = namesPlace(bytes);
  const isExtra = boxes.some(({ type, start, end }) =>
    type === 'meta'
      ? ['Exif', 'mime'].some((item) => bytes.subarray(start, end).includes(item))
      : !/^(ftyp|mdat|moov|free)$/.test(type),
  );
  const marks: Contents['marks'] = new Set(boxes.some(({ type }) => type === 'moov') ? ['animation'] : []);
  return { orientation: 1, marks: marks.add('profile'), hasMetadata: hasPlace || isExtra, hasPlace };
}

export function webSizeOf({ width, height }: Size, weight: number = 0): Size | undefined {
  const scale = Math.min(1, LONGEST_SIDE / width, Math.max(LONGEST_SIDE / height, NARROWEST / width));
  const isHeavy = weight > Math.max(HEAVY.bytes, width * height * HEAVY.bytesPerPixel);
  const scaled = (side: number): number => Math.max(1, Math.round(side * scale));
  return scale < 1 || isHeavy ? { width: scaled(width), height: scaled(height) } : undefined;
}

/** What an image holds, told without decoding it. Undefined for one that is cut short or malformed. */
export function inspectImage(bytes: Buffer, format: ImageFormat): Inspected | undefined {
  let contents: Contents;
  let stored: Size;
  try {
    contents =
      format === 'tiff'
        ? tiffContents(bytes)
        : format === 'avif'
          ? avifContents(bytes)
          : walked(bytes, format);
    stored = imageSize(contents.stripped?.() ?? bytes);
  } catch {
    return undefined;
  }
  const { width, height } = stored;
  if (!width || !height) return undefined;
  const isAnimated = contents.marks.has('animation');
  // An animation is never encoded anew, so it is neither turned nor reduced.
  const orientation = isAnimated || contents.orientation > 8 ? 1 : Math.max(1, contents.orientation);
  const size = orientation > 4 ? { width: height, height: width } : { width, height };
  const weight = format === 'jpeg' ? contents.stripped!().length : 0;
  return {
    ...contents,
    ...size,
    format,
    orientation,
    webSize: isAnimated ? undefined : webSizeOf(size, weight),
  };
}
