import { deflateSync } from 'node:zlib';
import fc from 'fast-check';
import sharp from 'sharp';
import { describe, expect, it } from 'vitest';
import { ToolError } from '../../src/common/errors.js';
import { preparePhoto } from '../../src/photos/prepare.js';
import {
  animation,
  box,
  corner,
  EXIF,
  HEIC,
  locatedPhoto,
  picture,
  pngChunk,
  rawProfile,
  SECRET,
  VIDEO,
  withChunk,
  withSegment,
  XMP,
} from './photos.js';
import { png } from './support.js';

const jpeg = await picture().jpeg().toBuffer();
const located = await locatedPhoto();
const exif = (await sharp(located).metadata()).exif!;
const gif = await animation().gif().toBuffer();
const avif = await picture().avif({ effort: 0 }).toBuffer();
const apng = withChunk(png(), 'acTL', '\0\0\0\x01\0\0\0\0');
const pixelsOf = (bytes: Buffer) => sharp(bytes, { animated: true }).raw().toBuffer();

const CARRIERS: [string, Buffer][] = [
  ['exif.jpg', located],
  ['xmp.jpg', await picture().withXmp(XMP).jpeg({ progressive: true }).toBuffer()],
  [
    'iptc.jpg',
    withSegment(jpeg, 0xed, 'Photoshop 3.0\x008BIM\x04\x04\0\0\0\0\0\x0f\x1c\x02\x5a\0\x0a', SECRET),
  ],
  ['thumbnail.jpg', withSegment(jpeg, 0xe0, 'JFXX\0\x10', located)],
  ['second-image.jpg', Buffer.concat([jpeg, located])],
  ['motion.jpg', Buffer.concat([jpeg, VIDEO])],
  ['photo-named.pdf', located],
  ['exif.png', withChunk(png(), 'eXIf', exif.subarray(6))],
  ['magick.png', withChunk(png(), 'zTXt', rawProfile(exif))],
  ['xmp.png', withChunk(png(), 'iTXt', 'XML:com.adobe.xmp\0\x01\0\0\0', deflateSync(XMP))],
  ['animated.png', withChunk(apng, 'eXIf', exif.subarray(6))],
  ['exif.webp', await picture().withExif(EXIF).withXmp(XMP).webp().toBuffer()],
  ['animated.webp', await animation().withExif(EXIF).webp().toBuffer()],
  [
    'animated.gif',
    Buffer.concat([gif.subarray(0, -1), Buffer.from(`!\xFE\x10GPSLatitude="52"\0;`, 'latin1')]),
  ],
  ['exif.avif', await picture().withExif(EXIF).avif({ effort: 0 }).toBuffer()],
  ['motion.avif', Buffer.concat([avif, box('mpvd', VIDEO)])],
  ['xmp.tiff', await picture().withXmp(XMP).tiff({ compression: 'lzw' }).toBuffer()],
];

describe('preparePhoto', () => {
  it.each(CARRIERS)('takes the location out of %s, and no pixel', async (name, original) => {
    const { bytes, photo } = await preparePhoto(name, original);
    expect(photo).toMatch(/^location/);
    expect(bytes.toString('latin1')).not.toMatch(/Pixel Nine|GPS|Exif|xyz|XIf|Xt/);
    expect(await sharp(bytes).metadata()).not.toHaveProperty('exif');
    if (!name.endsWith('avif')) expect(await pixelsOf(bytes)).toEqual(await pixelsOf(original));
    expect((await preparePhoto(name, original)).bytes).toEqual(bytes);
    expect((await preparePhoto(name, bytes)).bytes).toBe(bytes);
  });

  it('leaves an image that needs nothing byte for byte', async () => {
    const plain: [string, Buffer][] = [
      ['a.jpg', withSegment(jpeg, 0xfe, 'CREATOR: gd-jpeg v1.0 (using IJG JPEG v80), quality = 90\n')],
      ['srgb.jpg', await picture().withMetadata().jpeg().toBuffer()],
      ['tall.png', await picture(800, 3000).png().toBuffer()],
      ['a.tiff', await picture().tiff().toBuffer()],
      ['a.png', apng],
      ['a.gif', gif],
      ['a.avif', avif],
      ['a.pdf', Buffer.from('%PDF')],
    ];
    for (const [name, bytes] of plain) expect((await preparePhoto(name, bytes)).bytes, name).toBe(bytes);
  });

  it.each([2, 3, 4, 5, 6, 7, 8])('turns orientation %i upright', async (orientation) => {
    const original = await picture().withMetadata({ orientation }).png().toBuffer();
    const { bytes, width } = await preparePhoto('a.png', original);
    expect(width).toBe(orientation > 4 ? 20 : 40);
    expect(await pixelsOf(bytes)).toEqual(await sharp(original).autoOrient().raw().toBuffer());
  });

  it('turns a PNG whose orientation stands after its pixels', async () => {
    const { exif: turned } = await sharp(
      await picture().withMetadata({ orientation: 6 }).jpeg().toBuffer(),
    ).metadata();
    const plain = await picture().png().toBuffer();
    const late = Buffer.concat([
      plain.subarray(0, -12),
      pngChunk('eXIf', turned!.subarray(6)),
      plain.subarray(-12),
    ]);
    expect(await pixelsOf((await preparePhoto('a.png', late)).bytes)).toEqual(
      await sharp(plain).rotate(90).raw().toBuffer(),
    );
  });

  it('keeps colours for a reader that drops profiles', async () => {
    const wide = [
      picture().withIccProfile('p3').jpeg({ quality: 100 }),
      picture().toColourspace('rgb16').withIccProfile('p3').png(),
      picture().withIccProfile('cmyk').jpeg({ quality: 100 }),
    ];
    for (const [index, image] of wide.entries()) {
      const { bytes } = await preparePhoto('a.jpg', await image.toBuffer());
      const off = (await corner(bytes)).map((value, at) => Math.abs(value - [200, 30, 30][at]!));
      expect(Math.max(...off), `${index}: ${off.join()}`).toBeLessThan(index < 2 ? 5 : 20);
      expect(await sharp(bytes).metadata()).toMatchObject({ space: 'srgb', hasProfile: false });
    }
  });

  it('blanks the location of a video, and moves nothing', async () => {
    const { bytes } = await preparePhoto('a.mp4', VIDEO);
    expect(bytes.toString('latin1')).toMatch(/free\0+.chplOne/s);
    expect(bytes.indexOf('frames')).toBe(VIDEO.indexOf('frames'));
  });

  it('refuses what it cannot make safe, with the way out', async () => {
    const bomb = Buffer.from(png());
    bomb.writeUInt32BE(30_000, 16);
    bomb.writeUInt32BE(30_000, 20);
    const refusals: [string, Buffer, RegExp][] = [
      ['a.jpg', HEIC, /HEIC.*as a JPEG/],
      ['a.heic', HEIC, /as a JPEG.*keep_original/],
      ['a.psd', Buffer.concat([Buffer.from('8BPS'), exif]), /keep_original/],
      ['a.tiff', await animation().withXmp(XMP).tiff().toBuffer(), /several images/],
      ['a.png', bomb, /30000x30000 pixels/],
      ['a.jpg', withSegment(jpeg.subarray(0, -2), 0xe0, 'JFXX\0\x10', jpeg), /cut short/],
    ];
    for (const [name, bytes, message] of refusals)
      await expect(preparePhoto(name, bytes)).rejects.toThrow(message);
  });

  it.each([2, 3, 4, 5, 6, 7, 8])('turns a TIFF of orientation %i once', async (orientation) => {
    const original = await picture().withMetadata({ orientation }).tiff({ compression: 'lzw' }).toBuffer();
    const { bytes } = await preparePhoto('a.tiff', original);
    const shown = (image: Buffer) => sharp(image).autoOrient().raw().toBuffer();
    expect((await shown(bytes)).equals(await shown(original))).toBe(true);
    expect((await preparePhoto('a.tiff', bytes)).bytes).toBe(bytes);
  });

  it('takes the location out of an SVG and the photos in it', async () => {
    const drawing = (photo: string, metadata = '') =>
      `<svg><metadata id="a"/><g/>${metadata}<title>Café</title><image href="data:image/jpeg;base64,${photo}"/></svg>`;
    const lines = located.toString('base64').replace(/.{76}/g, '$&&#10;\r\n');
    const original = Buffer.from(drawing(lines, `<metadata>${XMP}</metadata>`));
    const { bytes, photo } = await preparePhoto('a.SVG', original);
    expect(photo).toBe('location removed');
    expect(bytes.toString()).toBe(drawing((await preparePhoto('a.jpg', located)).bytes.toString('base64')));
    expect((await preparePhoto('a.svg', bytes)).bytes).toBe(bytes);
  });

  it('refuses a damaged file or returns one that needs nothing more', async () => {
    const damage = fc.array(fc.tuple(fc.nat(), fc.nat(255)), { maxLength: 4 });
    const property = fc.asyncProperty(
      fc.constantFrom(...CARRIERS.slice(0, -3)),
      damage,
      async ([name, original], changes) => {
        const damaged = Buffer.from(original);
        for (const [at, value] of changes) damaged[at % damaged.length] = value;
        const result = await preparePhoto(name, damaged).catch((error) => {
          expect(error).toBeInstanceOf(ToolError);
        });
        if (result) expect((await preparePhoto(name, result.bytes)).bytes).toBe(result.bytes);
      },
    );
    await fc.assert(property, { numRuns: 200 });
  });
});
