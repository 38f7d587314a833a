import { UncertainError, UnreachableError } from '../../common/errors.js';

/** Reads back what was just written. If the site is out of reach by then, the write is in doubt and not failed. */
export function readBack<T>(read: Promise<T>): Promise<T> {
  return read.catch((error: unknown) => {
    throw error instanceof UnreachableError ? new UncertainError(error.message) : error;
  });
}
