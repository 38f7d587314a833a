import { createHash } from 'node:crypto';
import { isRecord } from './records.js';

export function sha256(content: string | Uint8Array): string {
  return createHash('sha256').update(content).digest('hex');
}

/** A hash of a JSON value that ignores the order of keys. */
export function hashOf(value: unknown): string {
  const sortKeys = (_key: string, item: unknown): unknown =>
    isRecord(item) ? Object.fromEntries(Object.entries(item).sort(([a], [b]) => (a < b ? -1 : 1))) : item;
  return sha256(JSON.stringify(value, sortKeys));
}
