import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { inflateSync } from 'node:zlib';
import { unserialize } from 'php-serialize';
import { messageOf, ToolError } from '../../common/errors.js';
import { unlessMissing } from '../../common/files.js';
import { isRecord } from '../../common/records.js';
import { asStored, type Fields, type PageUrl, textOf } from '../model/document.js';
import type { SpareCopy } from './documents.js';

const MOST_BYTES = 256 * 1024 * 1024;

/** A save of a page that Automad has kept. */
export interface Revision {
  /** Automad's hash of the content. */
  id: string;
  time: string;
  /** Absent where the site does not give them out. */
  fields?: Fields;
}

/** A revision that Automad restores only so that it can be read. It is journalled, so that nothing of it stays. */
export interface Revealing extends Pick<Revision, 'id' | 'time'> {
  url: PageUrl;
  /** The page's draft and its siblings beforehand. */
  draft?: Fields;
  siblings: PageUrl[];
  copy?: SpareCopy;
}

export interface HiddenRevisions {
  /** Writes to the site, and leaves it as it was. The result lacks the title where Automad replaces that. */
  read(url: PageUrl, id: string, remember: (revealing: Revealing) => void): Promise<Fields>;
  /** Takes back what an interrupted `read` has left. */
  tidy(revealing: Revealing, remember: (revealing: Revealing) => void): Promise<void>;
}

export function newestFirst(revisions: Revision[]): Revision[] {
  return revisions.toSorted((a, b) => Date.parse(b.time) - Date.parse(a.time));
}

/** The revisions in a page's folder: PHP's serialisation, compressed where PHP has zlib. */
export async function storedRevisions(folder: string): Promise<Revision[]> {
  const bytes = unlessMissing(() => readFileSync(join(folder, '.history')));
  if (!bytes?.length) return [];
  try {
    const plain =
      bytes.toString('latin1', 0, 2) === 'O:' ? bytes : inflateSync(bytes, { maxOutputLength: MOST_BYTES });
    // Through JSON, as a page's data is stored. The library reads a long number as a BigInt.
    const { revisions = {} }: { revisions?: Record<string, Fields> } = JSON.parse(
      JSON.stringify(unserialize(plain, {}, { strict: false }), (_key, value) =>
        typeof value === 'bigint' ? Number(value) : value,
      ),
    );
    return newestFirst(
      Object.values(revisions).flatMap(({ hash, time, data }) =>
        isRecord(data) ? { id: textOf(hash), time: textOf(time), fields: asStored(data) } : [],
      ),
    );
  } catch (error) {
    throw new ToolError(
      'VALIDATION',
      `The page's .history file is damaged (${messageOf(error)}). Bring it back from a backup, or delete it.`,
    );
  }
}
