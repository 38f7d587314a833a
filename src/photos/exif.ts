const ORIENTATION = 274;
const EXIF_DIRECTORY = 34665;
const GPS_DIRECTORY = 34853;
const [LATITUDE, LONGITUDE] = [2, 4];
const MOST_DIRECTORIES = 200;
const MOST_TAGS = 1000;
/** The tags of TIFF 6 and Exif 2.3 that say only how the pixels are stored, and which program stored them. */
const TECHNICAL = new Set([
  254, 255, 256, 257, 258, 259, 262, 263, 266, 273, 274, 277, 278, 279, 280, 281, 282, 283, 284, 292, 293,
  296, 297, 301, 305, 317, 318, 319, 320, 322, 323, 324, 325, 332, 338, 339, 347, 529, 530, 531, 532, 34665,
  34675, 36864, 37121, 40960, 40961, 40962, 40963,
]);

export interface Exif {
  /** 1 is upright. */
  orientation: number;
  hasPosition: boolean;
  /** False when it tells more than how the pixels are stored, or cannot be read to its end. */
  isTechnical: boolean;
}

/** Reads the directories of tags that Exif data and TIFF files share. `tiff` starts with the byte order. */
export function readExif(tiff: Buffer): Exif {
  const exif: Exif = { orientation: 1, hasPosition: false, isTechnical: true };
  const number = (at: number, size: number): number =>
    tiff[0] === 0x49 ? tiff.readUIntLE(at, size) : tiff.readUIntBE(at, size);
  const queue: [offset: number, isGps: boolean][] = [];
  const visit = (offset: number, isGps: boolean): void => {
    const count = number(offset, 2);
    if (count > MOST_TAGS) throw new RangeError('No directory of tags');
    const end = offset + 2 + count * 12;
    for (let at = offset + 2; at < end; at += 12) {
      const [tag, value] = [number(at, 2), number(at + 8, 4)];
      exif.isTechnical &&= TECHNICAL.has(tag);
      // A phone without a fix writes zeros.
      if (isGps && (tag === LATITUDE || tag === LONGITUDE))
        exif.hasPosition ||= [0, 8, 16].some((part) => number(value + part, 4) > 0);
      if (tag === ORIENTATION && offset === queue[0]![0]) exif.orientation = number(at + 8, 2);
      if (tag === EXIF_DIRECTORY || tag === GPS_DIRECTORY) queue.push([value, tag === GPS_DIRECTORY]);
    }
    if (number(end, 4) > 0) queue.push([number(end, 4), false]);
  };

  if (tiff.length < 8 || number(2, 2) !== 42) return { ...exif, isTechnical: false };
  queue.push([number(4, 4), false]);
  for (const [index, [offset, isGps]] of queue.entries()) {
    if (index === MOST_DIRECTORIES) return { ...exif, isTechnical: false };
    try {
      visit(offset, isGps);
    } catch (error) {
      if (!(error instanceof RangeError)) throw error;
      exif.isTechnical = false;
    }
  }
  return exif;
}
