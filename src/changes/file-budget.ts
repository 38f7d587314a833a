import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { unlessMissing } from '../common/files.js';
import type { BlobId } from './blobs.js';

/** A smaller file is never worth a change's undo, and a change of less never makes room. */
const LARGE_BYTES = 1024 * 1024;

interface Holder {
  id: string;
  undoneBy?: string;
  blobs: BlobId[];
  blobsForUndo: BlobId[];
}

export interface Eviction {
  blobs: BlobId[];
  /** The changes that cannot be undone without them. */
  changes: string[];
}

function sizesIn(folder: string): Map<BlobId, number> {
  const names = unlessMissing(() => readdirSync(folder)) ?? [];
  return new Map(
    names.map((name) => [`blob:${name}`, statSync(join(folder, name), { throwIfNoEntry: false })?.size ?? 0]),
  );
}

/** Copies of what is on the site anyway go first, and then the oldest of those that an undo needs. */
export function evictionFor(
  incoming: { ids: BlobId[]; bytes: number },
  folder: string,
  budget: number,
  newestFirst: () => Holder[],
): Eviction {
  const sizes = incoming.bytes < LARGE_BYTES ? new Map<BlobId, number>() : sizesIn(folder);
  let excess = [...sizes.values()].reduce((sum, size) => sum + size, incoming.bytes - budget);
  if (excess <= 0) return { blobs: [], changes: [] };
  const all = newestFirst();
  const inForce = all.filter(({ undoneBy }) => !undoneBy);
  const needed = new Set(inForce.flatMap(({ blobsForUndo }) => blobsForUndo));
  const spare = [...new Set(all.flatMap(({ blobs }) => blobs))].filter((id) => !needed.has(id));
  const blobs: BlobId[] = [];
  for (const id of [...needed, ...spare].reverse()) {
    const size = sizes.get(id) ?? 0;
    if (excess <= 0 || size < LARGE_BYTES || incoming.ids.includes(id)) continue;
    blobs.push(id);
    excess -= size;
  }
  const losers = inForce.filter(({ blobsForUndo }) => blobsForUndo.some((id) => blobs.includes(id)));
  return { blobs, changes: losers.map(({ id }) => id).reverse() };
}
