import { bytesIn, type Content } from '../common/content.js';
import { namesPlace } from './location.js';

const MOST_BOXES = 100_000;
const HOLDS_BOXES = /^(moov|trak|udta)$/;
const DEEPEST_BOX = 3;

/** Where a box lies in its file, with its header. */
export interface Box {
  type: string;
  start: number;
  end: number;
  headerSize: number;
}

/** The boxes of an MP4, QuickTime or AVIF file, or of a part of it. What is no box comes last, without a type. */
export function boxesOf(file: Content, from: number = 0, to: number = file.length): Box[] {
  const boxes: Box[] = [];
  let start = from;
  while (to - start >= 8 && boxes.length < MOST_BOXES) {
    const header = bytesIn(file, start, Math.min(start + 16, to));
    const stated = header.readUInt32BE(0);
    const headerSize = stated === 1 && header.length === 16 ? 16 : 8;
    const size = headerSize === 16 ? Number(header.readBigUInt64BE(8)) : stated || to - start;
    if (size < headerSize || size > to - start) break;
    boxes.push({ type: header.toString('latin1', 4, 8), start, end: (start += size), headerSize });
  }
  return start < to ? [...boxes, { type: '', start, end: to, headerSize: 0 }] : boxes;
}

function boxesWithPlace(video: Content, boxes: Box[], depth: number): Box[] {
  return boxes.flatMap((box) => {
    const { type, start, end, headerSize } = box;
    if (HOLDS_BOXES.test(type) && depth < DEEPEST_BOX)
      return boxesWithPlace(video, boxesOf(video, start + headerSize, end), depth + 1);
    return /^(|mdat|mdia|moof)$/.test(type) || !namesPlace(bytesIn(video, start, end)) ? [] : box;
  });
}

/** Undefined for a video that names no place. Boxes are blanked, not cut, because the index holds offsets. */
export function videoWithoutPlace(video: Content): Content | undefined {
  const blanks = boxesWithPlace(video, boxesOf(video), 0).map(({ start, end, headerSize }) => {
    const bytes = Buffer.alloc(end - start);
    video.copy(bytes, 0, start, start + headerSize);
    bytes.write('free', 4);
    return { start, end, bytes };
  });
  if (blanks.length === 0) return undefined;
  const blanked: Content = {
    length: video.length,
    copy(target, at, from, to) {
      video.copy(target, at, from, to);
      for (const { start, end, bytes } of blanks) {
        const [first, last] = [Math.max(start, from), Math.min(end, to)];
        if (first < last) bytes.copy(target, at + first - from, first - start, last - start);
      }
    },
  };
  return Buffer.isBuffer(video) ? bytesIn(blanked) : blanked;
}
