import { gunzipSync, gzipSync } from 'node:zlib';
import { ToolError } from '../../../common/errors.js';
import type { Records } from '../../steps/records.js';
import { type FileCopy, type Mark, type PageCopy, type SiteCopy, withParents } from './site-copy.js';

export const BASELINE_FORMAT = 1;

export type Files = Record<string, FileCopy>;

export interface BasePage extends PageCopy {
  /** Absent for a page that was never synced, and is here only as the parent of one that was. */
  files?: Files;
  /** By the key of each site. */
  marks: Record<string, Mark>;
}

/** What two sites last had in common: the source of their latest sync, or a backup as it was taken. */
export interface Baseline extends SiteCopy<BasePage> {
  time: number;
  /** The time of the other site's record of a sync, when this one was made. */
  seen?: number;
  by: 'sync' | 'backup';
  sharedFiles: Files;
}

export function baselineName(by: Baseline['by'], otherKey: string): string {
  return `${by}-${otherKey}`;
}

/** One line of JSON with the format and the times, and then the rest as gzipped JSON. */
export function baselineBytes({ time, seen, pages, ...rest }: Baseline): Buffer {
  const stored = pages.map(({ url, path, versions, files, marks }) => ({
    url,
    path,
    versions,
    files,
    marks,
  }));
  return Buffer.concat([
    Buffer.from(`${JSON.stringify({ format: BASELINE_FORMAT, time, seen })}\n`),
    gzipSync(JSON.stringify({ ...rest, pages: stored }), { level: 1 }),
  ]);
}

interface Party {
  key: string;
  records: Records;
}

interface Stored extends Pick<Baseline, 'time' | 'seen'> {
  body: Buffer;
}

function storedBy({ records }: Party, by: Baseline['by'], { key }: Party): Stored | undefined {
  const bytes = records.get(baselineName(by, key));
  if (!bytes) return undefined;
  const end = bytes.indexOf('\n');
  const { format, time, seen } = JSON.parse(bytes.toString('utf8', 0, end));
  if (format > BASELINE_FORMAT)
    throw new ToolError('UNSUPPORTED', 'A newer Sitewright has synced these sites. Upgrade to sync them.');
  return { time, seen, body: bytes.subarray(end + 1) };
}

export interface SyncHistory {
  latest?: Baseline;
  /** Of the newest record, whether it counts or not. */
  lastTime: number;
  /** For the next record of the target. */
  seen?: number;
}

/**
 * Each site records only what it has received, so the latest record of either counts. One that builds on a sync
 * which the other site has undone since does not: against it, the undo would look like an edit to be passed on.
 */
export function syncHistory(source: Party, target: Party): SyncHistory {
  const [ofSource, ofTarget] = [storedBy(source, 'sync', target), storedBy(target, 'sync', source)];
  const backups = [storedBy(source, 'backup', target), storedBy(target, 'backup', source)];
  const standing = (own?: Stored, other?: Stored): Stored | undefined =>
    (own?.seen ?? 0) <= (other?.time ?? 0) ? own : undefined;
  const newest = (all: (Stored | undefined)[]): Stored | undefined =>
    all.filter((one) => one !== undefined).sort((a, b) => b.time - a.time)[0];
  const history = { lastTime: newest([ofSource, ofTarget, ...backups])?.time ?? 0, seen: ofSource?.time };
  const stored = newest([standing(ofSource, ofTarget), standing(ofTarget, ofSource), ...backups]);
  if (!stored) return history;
  const baseline: Baseline = JSON.parse(gunzipSync(stored.body, { chunkSize: 1 << 20 }).toString());
  return { ...history, latest: { ...baseline, time: stored.time, pages: withParents(baseline.pages) } };
}
