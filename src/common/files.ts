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

const UNITS = ['B', 'KB', 'MB', 'GB', 'TB'];

/** A size as Automad's file list spells it. */
export function sizeText(bytes: number, unit: number = 0): string {
  return bytes > 1024 ? sizeText(bytes / 1024, unit + 1) : `${Math.round(bytes * 100) / 100} ${UNITS[unit]}`;
}
