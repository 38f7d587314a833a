import { readdirSync, statSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { Call } from '../../../common/call.js';
import { contentOfFile } from '../../../common/content.js';
import { unlessMissing } from '../../../common/files.js';
import { LARGEST_MEDIA_BYTES } from '../../model/media-files.js';
import { type FilesWritten, writeNew } from './write-copy.js';

/** Automad's own files, which are written from what was read. */
const DOCUMENT = /^\/pages\/(.*\/)?(data|index)$|^\/shared\/(data|components)$/;

/** Copies what a site folder has beyond Automad's lists: other types of file, and subfolders. Returns their number. */
export async function copyOtherFiles(
  from: string,
  to: string,
  { listed, warnings }: FilesWritten,
  call: Call,
): Promise<number> {
  let copied = 0;
  const visit = async (folder: string): Promise<void> => {
    for (const entry of unlessMissing(() => readdirSync(join(from, folder), { withFileTypes: true })) ?? []) {
      call.signal.throwIfAborted();
      const path = folder + entry.name;
      if (entry.name.startsWith('.') || listed.has(path.replace(/\.caption$/, ''))) continue;
      if (entry.isDirectory()) await visit(`${path}/`);
      else if (DOCUMENT.test(path)) continue;
      else if (!entry.isFile() || statSync(join(from, path)).size > LARGEST_MEDIA_BYTES)
        warnings.push(`${path} is left out, since it is too large or no plain file.`);
      else {
        await mkdir(dirname(join(to, path)), { recursive: true });
        await writeNew(join(to, path), contentOfFile(join(from, path)));
        copied++;
      }
    }
  };
  for (const top of ['/pages/', '/shared/']) await visit(top);
  return copied;
}
