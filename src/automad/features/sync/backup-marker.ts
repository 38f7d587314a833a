import { createHash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { type BlobId, blobIdOf } from '../../../changes/blobs.js';
import { contentOfFile } from '../../../common/content.js';
import { ToolError } from '../../../common/errors.js';
import { unlessMissing } from '../../../common/files.js';
import type { KnownHashes } from './file-hashes.js';

export const BACKUP_FORMAT = 1;
export const MARKER_FILE = '.sitewright-backup.json';

/** What makes a folder a backup. A web server may hand it out, so it names nothing but by a hash. */
export interface BackupMarker {
  format: number;
  /** The key of the site. */
  site: string;
  time: string;
  /** Of all that was written, by which an edit shows. */
  digest: string;
  /** The keys of the documents whose published version was hidden. */
  hidden: string[];
  fileTypes: string[];
  hashes: KnownHashes;
}

/** A digest of the pages and shared files in a folder, and where each content is. */
export async function contentIn(root: string): Promise<{ digest: string; files: Map<BlobId, string> }> {
  const digest = createHash('sha256');
  const files = new Map<BlobId, string>();
  const visit = async (folder: string): Promise<void> => {
    const entries = unlessMissing(() => readdirSync(join(root, folder), { withFileTypes: true })) ?? [];
    for (const entry of entries.sort((a, b) => (a.name < b.name ? -1 : 1))) {
      const path = `${folder}/${entry.name}`;
      if (entry.name.startsWith('.')) continue;
      if (entry.isDirectory()) await visit(path);
      else {
        // Other calls get their turn between two files.
        await setImmediate();
        const hash = entry.isFile() && blobIdOf(contentOfFile(join(root, path)));
        digest.update(`${path} ${hash}\n`);
        if (hash) files.set(hash, join(root, path));
      }
    }
  };
  for (const top of ['pages', 'shared']) await visit(top);
  return { digest: digest.digest('hex'), files };
}

export function readMarker(folder: string): BackupMarker | undefined {
  const text = unlessMissing(() => readFileSync(join(folder, MARKER_FILE), 'utf8'));
  if (text === undefined) return undefined;
  let marker: BackupMarker;
  try {
    marker = JSON.parse(text);
  } catch {
    throw new ToolError(
      'VALIDATION',
      `${join(folder, MARKER_FILE)} is damaged. Delete it, and the folder is an ordinary site and no backup.`,
    );
  }
  if (marker.format > BACKUP_FORMAT)
    throw new ToolError('UNSUPPORTED', `A newer Sitewright wrote the backup ${folder}. Upgrade to use it.`);
  return marker;
}
