import { randomUUID } from 'node:crypto';
import {
  closeSync,
  fstatSync,
  openSync,
  readFileSync,
  readSync,
  type Stats,
  statSync,
  unlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { ToolError } from './errors.js';
import { unlessMissing } from './files.js';

/** A larger file stays on disk, and is read piece by piece. */
const HELD_BYTES = 8 * 1024 * 1024;
const PIECE_BYTES = 1024 * 1024;

/** The bytes of a file, which may be too many to hold in memory. A `Buffer` is one. */
export interface Content {
  readonly length: number;
  /** Fills `target` from `at` with the bytes from `start` to `end`. */
  copy(target: Buffer, at: number, start: number, end: number): unknown;
}

export function bytesIn(content: Content, start: number = 0, end: number = content.length): Buffer {
  const length = Math.min(end, content.length) - start;
  if (Buffer.isBuffer(content)) return length === content.length ? content : content.subarray(start, end);
  const bytes = Buffer.allocUnsafe(length);
  content.copy(bytes, 0, start, start + length);
  return bytes;
}

/** Each piece is overwritten by the next, so use it at once. */
export function* piecesOf(content: Content | string): Generator<Buffer | string> {
  if (typeof content === 'string' || Buffer.isBuffer(content)) return yield content;
  const piece = Buffer.allocUnsafe(PIECE_BYTES);
  for (let start = 0; start < content.length; start += PIECE_BYTES) {
    const end = Math.min(start + PIECE_BYTES, content.length);
    content.copy(piece, 0, start, end);
    yield piece.subarray(0, end - start);
  }
}

/** For a file in a temporary folder. Others are written with `writeAtomically`. */
export function writeContent(path: string, content: Content | string): void {
  const file = openSync(path, 'w');
  try {
    for (const piece of piecesOf(content)) writeFileSync(file, piece);
  } finally {
    closeSync(file);
  }
}

export function changedWhileRead(name: string): ToolError {
  return new ToolError('CONFLICT', `${name} changed while it was read. Repeat the call once it is complete.`);
}

function readFully(file: number, target: Buffer, at: number, start: number, end: number): boolean {
  for (let done = 0, read; done < end - start; done += read) {
    read = readSync(file, target, at + done, end - start - done, start + done);
    if (read === 0) return false;
  }
  return true;
}

function versionOf({ ino, size, mtimeMs, ctimeMs }: Stats): string {
  return [ino, size, mtimeMs, ctimeMs].join();
}

/** A file as it is now. Reading a large one fails once it has changed, so what was checked is what is stored. */
export function contentOfFile(path: string): Content {
  const stats = statSync(path);
  if (stats.size <= HELD_BYTES) return readFileSync(path);
  return {
    length: stats.size,
    copy(...span) {
      const file = unlessMissing(() => openSync(path, 'r'));
      try {
        if (
          file === undefined ||
          !readFully(file, ...span) ||
          versionOf(fstatSync(file)) !== versionOf(stats)
        )
          throw changedWhileRead(basename(path));
      } finally {
        if (file !== undefined) closeSync(file);
      }
    },
  };
}

const spoolFiles = new FinalizationRegistry<number>(closeSync);

/** Collects bytes as they arrive. Many go to a temporary file without a name, which not even a crash leaves behind. */
export class Spool {
  private held: Buffer[] = [];
  private length = 0;
  private file?: number;

  add(piece: Buffer): void {
    this.held.push(piece);
    this.length += piece.length;
    if (this.length <= HELD_BYTES) return;
    this.file ??= this.openFile();
    for (const one of this.held.splice(0)) writeFileSync(this.file, one);
  }

  content(): Content {
    if (this.file === undefined) return Buffer.concat(this.held);
    // The content refers to the spool, which keeps the file open.
    return { length: this.length, copy: (...span) => readFully(this.file!, ...span) };
  }

  private openFile(): number {
    const path = join(tmpdir(), `sitewright-${randomUUID()}`);
    const file = openSync(path, 'wx+', 0o600);
    spoolFiles.register(this, file);
    unlinkSync(path);
    return file;
  }
}
