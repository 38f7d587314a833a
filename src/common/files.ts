import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { errnoOf } from './errors.js';

/** The result of a file operation, or undefined when the file is not there. */
export function unlessMissing<T>(operation: () => T): T | undefined {
  try {
    return operation();
  } catch (error) {
    if (errnoOf(error) === 'ENOENT' || errnoOf(error) === 'ENOTDIR') return undefined;
    throw error;
  }
}

/** The rest of a file, from byte `start` on. */
export function readFrom(path: string, start: number): Buffer {
  const file = openSync(path, 'r');
  try {
    const bytes = Buffer.allocUnsafe(Math.max(0, fstatSync(file).size - start));
    let filled = 0;
    for (let read = 1; read > 0 && filled < bytes.length; filled += read)
      read = readSync(file, bytes, filled, bytes.length - filled, start + filled);
    return bytes.subarray(0, filled);
  } finally {
    closeSync(file);
  }
}

const UNITS = ['B', 'KB', 'MB', 'GB', 'TB'];

/** A size as Automad's file list spells it. */
export function sizeText(bytes: number, unit: number = 0): string {
  return bytes > 1024 ? sizeText(bytes / 1024, unit + 1) : `${Math.round(bytes * 100) / 100} ${UNITS[unit]}`;
}
