import sharp, { type Metadata, type Sharp, type SharpOptions } from 'sharp';
import { type Inspected, MOST_MEGAPIXELS, type Size, webSizeOf } from './inspect.js';

const QUALITY = 82;
/** Out of 255. Profiles that all mean sRGB differ by their rounding. */
const UNSEEN_DIFFERENCE = 3;
/** Samsung's phones write JPEGs that draw a warning. The limit is for a file whose header misled `inspectImage`. */
const READING: SharpOptions = { failOn: 'error', limitInputPixels: MOST_MEGAPIXELS.jpeg * 1e6 };
/** By Exif orientation, from 1: whether to mirror, and then how far to turn. */
const TURNS = [0, 0, 180, 180, 270, 90, 90, 270].map((angle, index) => ({
  angle,
  mirror: [1, 3, 4, 6].includes(index),
}));

// Each image is read once, so a cache would only hold memory.
sharp.cache(false);

/** With 16 bits, sharp would otherwise work in Display P3 and leave the result so. */
function opened(bytes: Buffer, { space }: Metadata, options: SharpOptions): Sharp {
  const image = sharp(bytes, { ...READING, ...options });
  return space === 'rgb16' ? image.pipelineColourspace('srgb') : image;
}

/** Whether an image looks different once its colour profile is dropped, as Automad's resizing does. */
export async function dependsOnProfile(bytes: Buffer): Promise<boolean> {
  const facts = await sharp(bytes, READING).metadata();
  if (facts.space === 'cmyk') return true;
  if (!facts.hasProfile) return false;
  const sample = (ignoreIcc: boolean): Promise<Buffer> =>
    opened(bytes, facts, { ignoreIcc }).resize(128, 128, { fit: 'fill', kernel: 'nearest' }).raw().toBuffer();
  const [meant, bare] = await Promise.all([sample(false), sample(true)]);
  return meant.some((value, at) => Math.abs(value - bare[at]!) > UNSEEN_DIFFERENCE);
}

/** The image upright, in sRGB and without metadata, in its own format. */
export async function encode(
  bytes: Buffer,
  image: Inspected,
  reduce: boolean,
): Promise<Size & { bytes: Buffer }> {
  const facts = await sharp(bytes, READING).metadata();
  const { pages = 1, isPalette } = facts;
  if (pages > 1) throw new Error('it holds several images');
  const options = {
    jpeg: { quality: QUALITY, progressive: true },
    webp: { quality: QUALITY, lossless: image.marks.has('lossless') },
    png: { palette: isPalette, adaptiveFiltering: !isPalette },
    avif: { quality: 60, effort: 2 },
    tiff: { compression: 'lzw' },
    gif: {},
  }[image.format];
  // sharp misses an orientation that stands after the pixels of a PNG, so ours counts.
  const { angle, mirror } = TURNS[image.orientation - 1]!;
  const upright = angle % 180 ? { width: facts.height, height: facts.width } : facts;
  const { width, height } = (reduce && webSizeOf(upright)) || upright;
  const source = opened(bytes, facts, {});
  // Only sharp's own turning resets the tag, which it copies into a TIFF.
  const turned =
    facts.orientation === image.orientation ? source.autoOrient() : source.flop(mirror).rotate(angle);
  const pipeline = turned.resize(width, height, { fit: 'fill' });
  return { bytes: await pipeline.toFormat(image.format, options).toBuffer(), width, height };
}
