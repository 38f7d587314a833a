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
  by: 'sync' | 'backup';
  sharedFiles: Files;
}

export function baselineName(by: Baseline['by'], otherKey: string): string {
  return `${by}-${otherKey}`;
}

/** One line of JSON with the format and the time, and then the rest as gzipped JSON. */
export function baselineBytes({ time, pages, ...rest }: Baseline): Buffer {
  const stored = pages.map(({ url, path, versions, files, marks }) => ({
    url,
    path,
    versions,
    files,
    marks,
  }));
  return Buffer.concat([
    Buffer.from(`${JSON.stringify({ format: BASELINE_FORMAT, time })}\n`),
    gzipSync(JSON.stringify({ ...rest, pages: stored }), { level: 1 }),
  ]);
}

interface Party {
  key: string;
  records: Records;
}

/** Each site records only what it has received, so the latest record of either counts. */
export function latestBaseline(one: Party, other: Party): Baseline | undefined {
  const stored = (['sync', 'backup'] as const).flatMap((by) => [
    one.records.get(baselineName(by, other.key)),
    other.records.get(baselineName(by, one.key)),
  ]);
  const all = stored.flatMap((bytes) => {
    if (!bytes) return [];
    const end = bytes.indexOf('\n');
    const head: { format: number; time: number } = JSON.parse(bytes.toString('utf8', 0, end));
    return { ...head, body: bytes.subarray(end + 1) };
  });
  if (all.some(({ format }) => format > BASELINE_FORMAT))
    throw new ToolError('UNSUPPORTED', 'A newer Sitewright has synced these sites. Upgrade to sync them.');
  const [latest] = all.sort((a, b) => b.time - a.time);
  if (!latest) return undefined;
  const baseline: Baseline = JSON.parse(gunzipSync(latest.body, { chunkSize: 1 << 20 }).toString());
  return { ...baseline, time: latest.time, pages: withParents(baseline.pages) };
}
