import { inflateSync } from 'node:zlib';

/** A stretch of an image file. One with `metadata` is not needed to draw the image. */
export interface Segment {
  end: number;
  /** What it says, unpacked. */
  metadata?: Buffer;
  /** Set where the metadata is Exif: the data from its byte order on. */
  exif?: Buffer;
  marks?: 'profile' | 'animation' | 'lossless';
}

/** Each walk ends with the image, and throws a RangeError where the file ends first. */
type Walk = (bytes: Buffer) => Generator<Segment>;

const LARGEST_UNPACKED = 1024 * 1024;
/** Comments in which an encoder only names itself. */
const SIGNATURE = /^(CREATOR: gd-jpeg|Created with |Lavc\d|Software\0|date:\w+\0)[ -~]{0,80}\s?\0?$/;
const PNG_CHUNKS =
  /^(IHDR|PLTE|IDAT|IEND|tRNS|gAMA|cHRM|sRGB|iCCP|cICP|mDCV|cLLI|sBIT|bKGD|pHYs|tIME|acTL|fcTL|fdAT)$/;
const WEBP_CHUNKS = /^(VP8[ LX]|ALPH|ANIM|ANMF|ICCP)$/;
const MARKS: Record<string, Segment['marks']> = {
  iCCP: 'profile',
  ICCP: 'profile',
  acTL: 'animation',
  ANIM: 'animation',
  VP8L: 'lossless',
};

function startOf(bytes: Buffer): string {
  return bytes.toString('latin1', 0, 120);
}

function extra(end: number, metadata: Buffer, isExif: boolean = false): Segment {
  if (SIGNATURE.test(startOf(metadata))) return { end };
  const exif = isExif ? metadata.subarray(startOf(metadata).startsWith('Exif\0') ? 6 : 0) : undefined;
  return { end, metadata, exif };
}

/** In compressed data, 0xFF is followed by zero or by a restart marker. */
function nextJpegMarker(bytes: Buffer, from: number): number {
  for (let at = from; ; at++) {
    at = bytes.indexOf(0xff, at);
    const code = bytes.readUInt8(at < 0 ? bytes.length : at + 1);
    if (code !== 0 && code !== 0xff && (code < 0xd0 || code > 0xd7)) return at;
  }
}

function* jpeg(bytes: Buffer): Generator<Segment> {
  yield { end: 2 };
  for (let end = 2, isScan = false; ;) {
    const at = nextJpegMarker(bytes, end);
    if (at > end) yield isScan ? { end: at } : extra(at, bytes.subarray(end, at));
    const code = bytes[at + 1]!;
    if (code === 0xd9) return yield { end: at + 2 };
    end = at + 2 + bytes.readUInt16BE(at + 2);
    isScan = code === 0xda;
    const body = bytes.subarray(at + 4, end);
    const start = startOf(body);
    // A frame of four components is CMYK.
    if (code < 0xe0) yield { end, marks: code <= 0xc2 && body[5] === 4 ? 'profile' : undefined };
    // A longer JFIF header holds a thumbnail. Adobe's says how the colours are coded.
    else if (/^(JFIF\0|Adobe)/.test(start) && body.length <= 14) yield { end };
    else if (start.startsWith('ICC_PROFILE\0')) yield { end, marks: 'profile' };
    else yield extra(end, body, start.startsWith('Exif\0'));
  }
}

/** A PNG's text may be compressed, and ImageMagick keeps Exif and IPTC there in hexadecimal. */
function unpacked(type: string, body: Buffer): Buffer {
  const keyEnd = body.indexOf(0) + 1;
  const afterLanguage = (): number => body.indexOf(0, body.indexOf(0, keyEnd + 2) + 1) + 1;
  const packedAt = type === 'zTXt' ? keyEnd + 1 : type === 'iTXt' && body[keyEnd] ? afterLanguage() : 0;
  let text = body.subarray(keyEnd);
  try {
    if (packedAt) text = inflateSync(body.subarray(packedAt), { maxOutputLength: LARGEST_UNPACKED });
  } catch {
    return body; // It is removed all the same.
  }
  if (!startOf(body).startsWith('Raw profile type')) return Buffer.concat([body.subarray(0, keyEnd), text]);
  return Buffer.from(text.toString('latin1').trim().split('\n').slice(2).join(''), 'hex');
}

function* png(bytes: Buffer): Generator<Segment> {
  yield { end: 8 };
  for (let at = 8, type = '', texts = 0; type !== 'IEND';) {
    const end = at + 12 + bytes.readUInt32BE(at);
    const body = bytes.subarray(at + 8, end - 4);
    type = bytes.toString('latin1', at + 4, at + 8);
    if (PNG_CHUNKS.test(type)) yield { end, marks: MARKS[type] };
    else
      yield extra(end, type.endsWith('Xt') && ++texts < 100 ? unpacked(type, body) : body, type === 'eXIf');
    at = end;
  }
}

function* webp(bytes: Buffer): Generator<Segment> {
  yield { end: 12 };
  for (let at = 12; at < bytes.readUInt32LE(4) + 8;) {
    const size = bytes.readUInt32LE(at + 4);
    const end = at + 8 + size + (size % 2);
    const type = bytes.toString('latin1', at, at + 4);
    yield WEBP_CHUNKS.test(type)
      ? { end, marks: MARKS[type] }
      : extra(end, bytes.subarray(at + 8, end), type === 'EXIF');
    at = end;
  }
}

function* gif(bytes: Buffer): Generator<Segment> {
  const paletteSize = (flags: number): number => (flags & 0x80 ? 6 << (flags & 7) : 0);
  let end = 13 + paletteSize(bytes.readUInt8(10));
  yield { end };
  for (let frames = 0; bytes.readUInt8(end) !== 0x3b;) {
    const at = end;
    const isFrame = bytes[at] === 0x2c;
    end += isFrame ? 11 + paletteSize(bytes.readUInt8(at + 9)) : 2;
    for (let size = 1; size > 0; end += size + 1) size = bytes.readUInt8(end);
    const body = bytes.subarray(at + 3, end);
    if (isFrame) yield { end, marks: ++frames > 1 ? 'animation' : undefined };
    else if (bytes[at + 1] === 0xf9 || /^(NETSCAPE2|ANIMEXTS1|ICCRGBG1)/.test(startOf(body))) yield { end };
    else yield extra(end, body);
  }
  yield { end: end + 1 };
}

export const WALKS = { jpeg, png, webp, gif } satisfies Record<string, Walk>;

/** A WebP file states its own length, and whether it has Exif and XMP. */
export function mendWebpHeader(bytes: Buffer): void {
  bytes.writeUInt32LE(bytes.length - 8, 4);
  if (bytes.toString('latin1', 12, 16) === 'VP8X') bytes[20]! &= ~0b1100;
}
