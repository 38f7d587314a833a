import { createHash, hash } from 'node:crypto';
import { type Content, piecesOf } from './content.js';
import { isRecord } from './records.js';

export function sha256(content: string | Content): string {
  // For a short text, making the hash object costs more than hashing.
  if (typeof content === 'string' || Buffer.isBuffer(content)) return hash('sha256', content);
  const sum = createHash('sha256');
  for (const piece of piecesOf(content)) sum.update(piece);
  return sum.digest('hex');
}

/** A hash of a JSON value that ignores the order of keys. */
export function hashOf(value: unknown): string {
  const sortKeys = (_key: string, item: unknown): unknown =>
    isRecord(item) ? Object.fromEntries(Object.entries(item).sort(([a], [b]) => (a < b ? -1 : 1))) : item;
  return sha256(JSON.stringify(value, sortKeys));
}
