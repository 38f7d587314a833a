import { namesPlace } from './location.js';

const MOST_BOXES = 100_000;
const HOLDS_BOXES = /^(moov|trak|udta)$/;
const DEEPEST_BOX = 3;

export interface Box {
  type: string;
  /** With its header, and sharing its memory with the file. */
  bytes: Buffer;
  headerSize: number;
}

/** The boxes of an MP4, QuickTime or AVIF file. What is no box comes last, without a type. */
export function boxesOf(bytes: Buffer): Box[] {
  const boxes: Box[] = [];
  let rest = bytes;
  while (rest.length >= 8 && boxes.length < MOST_BOXES) {
    const stated = rest.readUInt32BE(0);
    const headerSize = stated === 1 && rest.length >= 16 ? 16 : 8;
    const size = headerSize === 16 ? Number(rest.readBigUInt64BE(8)) : stated || rest.length;
    if (size < headerSize || size > rest.length) break;
    boxes.push({ type: rest.toString('latin1', 4, 8), bytes: rest.subarray(0, size), headerSize });
    rest = rest.subarray(size);
  }
  return rest.length > 0 ? [...boxes, { type: '', bytes: rest, headerSize: 0 }] : boxes;
}

function boxesWithPlace(bytes: Buffer, depth: number): Box[] {
  return boxesOf(bytes).flatMap((box) => {
    if (HOLDS_BOXES.test(box.type) && depth < DEEPEST_BOX)
      return boxesWithPlace(box.bytes.subarray(box.headerSize), depth + 1);
    return /^(|mdat|mdia|moof)$/.test(box.type) || !namesPlace(box.bytes) ? [] : box;
  });
}

/** Undefined for a video that names no place. Boxes are blanked, not cut, because the index holds offsets. */
export function videoWithoutPlace(video: Buffer): Buffer | undefined {
  if (boxesWithPlace(video, 0).length === 0) return undefined;
  const copy = Buffer.from(video);
  for (const { bytes, headerSize } of boxesWithPlace(copy, 0)) bytes.fill(0, headerSize).write('free', 4);
  return copy;
}
