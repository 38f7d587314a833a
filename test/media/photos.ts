import { crc32, deflateSync } from 'node:zlib';
import sharp from 'sharp';

export const SECRET = 'Pixel Nine';
export const EXIF = {
  IFD0: { Make: SECRET },
  IFD3: {
    GPSLatitudeRef: 'N',
    GPSLatitude: '52/1 31/1 12/1',
    GPSLongitudeRef: 'E',
    GPSLongitude: '13/1 24/1 0/1',
  },
};
export const XMP = `<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"><rdf:Description xmlns:exif="http://ns.adobe.com/exif/1.0/" exif:GPSLatitude="52,31.2N" exif:Lens="${SECRET}"/></rdf:RDF></x:xmpmeta>`;

/** Red on the left and blue on the right. */
export function picture(width = 40, height = 20) {
  const pixels = Buffer.from([200, 30, 30, 30, 30, 200]);
  return sharp(pixels, { raw: { width: 2, height: 1, channels: 3 } }).resize(width, height, {
    fit: 'fill',
    kernel: 'nearest',
  });
}

/** As a phone stores a portrait: lying on its side, with the position. */
export const phonePhoto = (width?: number, height?: number) =>
  picture(width, height).withExif(EXIF).withMetadata({ orientation: 6 }).jpeg().toBuffer();

export const locatedPhoto = () => picture().withExif(EXIF).jpeg().toBuffer();

export function animation() {
  const raw = { width: 4, height: 8, channels: 3, pageHeight: 4 } as const;
  return sharp(Buffer.alloc(96).fill(255, 48), { raw });
}

/** The stored colour of the top left pixel, as a program sees it that ignores profiles and orientation. */
export async function corner(bytes: Buffer) {
  return [...(await sharp(bytes, { ignoreIcc: true }).toColourspace('srgb').raw().toBuffer()).subarray(0, 3)];
}

const bytesOf = (...parts: (Buffer | string)[]) =>
  Buffer.concat(parts.map((part) => (typeof part === 'string' ? Buffer.from(part, 'latin1') : part)));

function sized(length: number, size: number) {
  const bytes = Buffer.alloc(size);
  bytes.writeUIntBE(length, 0, size);
  return bytes;
}

export function withSegment(jpeg: Buffer, code: number, ...parts: (Buffer | string)[]) {
  const body = bytesOf(...parts);
  return bytesOf(
    jpeg.subarray(0, 2),
    Buffer.from([0xff, code]),
    sized(body.length + 2, 2),
    body,
    jpeg.subarray(2),
  );
}

export function pngChunk(type: string, ...parts: (Buffer | string)[]) {
  const body = bytesOf(type, ...parts);
  return bytesOf(sized(body.length - 4, 4), body, sized(crc32(body), 4));
}

export const withChunk = (png: Buffer, type: string, ...parts: (Buffer | string)[]) =>
  bytesOf(png.subarray(0, 33), pngChunk(type, ...parts), png.subarray(33));

/** Exif as ImageMagick keeps it in a PNG. */
export const rawProfile = (exif: Buffer) =>
  bytesOf('Raw profile type exif\0\0', deflateSync(`\nexif\n${exif.length}\n${exif.toString('hex')}\n`));

export function box(type: string, ...parts: (Buffer | string)[]) {
  const body = bytesOf(type, ...parts);
  return bytesOf(sized(body.length + 4, 4), body);
}

export const VIDEO = bytesOf(
  box('ftyp', 'mp42\0\0\0\0isom'),
  box(
    'moov',
    box('mvhd', 'header'),
    box('udta', box('\xA9xyz', '\0\x12\x15\xC7+52.5200+013.4000/'), box('chpl', 'One')),
  ),
  box('mdat', 'frames'),
);
export const HEIC = bytesOf(box('ftyp', 'heic\0\0\0\0mif1heic'), box('mdat', SECRET));
