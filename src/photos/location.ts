import { readExif } from './exif.js';

const MOST_EXIF_BLOCKS = 100;
const EXIF_START = /II\*\0|MM\0\*/g;
const PLACE = new RegExp(
  [
    // XMP, and the text chunks that ImageMagick writes into a PNG.
    /GPS(?:Latitude|Longitude|Coordinates)(?:=["']|>|\0)[^"'<\0]{0,40}[1-9]/,
    /:(?:City|Location|Sublocation)(?:=["']|>)[^"'<\s]/,
    // Video, which a motion photo holds too.
    /\xA9xyz[^]{4,20}[+-]\d\d|com\.apple\.quicktime\.location\.ISO6709|\0loci\0\0\0\0/,
  ]
    .map(({ source }) => source)
    .join('|'),
  'i',
);
/** The datasets City and Sub-location. */
const IPTC_PLACE = ['1c025a00', '1c025c00'];

/** Whether metadata of any format names a position or a place. Thumbnails nest it, so it is searched, not parsed. */
export function namesPlace(metadata: Buffer): boolean {
  const text = metadata.toString('latin1');
  if (PLACE.test(text)) return true;
  const iptc = metadata.indexOf('1c02', Math.max(0, text.indexOf('8BIM\x04\x04')), 'hex');
  const mayBeIptc = iptc === 0 || text.includes('8BIM\x04\x04');
  if (mayBeIptc && IPTC_PLACE.some((tag) => metadata.subarray(iptc, iptc + 0xffff).includes(tag, 0, 'hex')))
    return true;
  let seen = 0;
  for (const { index } of text.matchAll(EXIF_START)) {
    if (readExif(metadata.subarray(index)).hasPosition) return true;
    if (++seen === MOST_EXIF_BLOCKS) break;
  }
  return false;
}
