import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf } from '../../../common/errors.js';
import { unlessMissing } from '../../../common/files.js';
import type { UnreadableFile } from '../documents.js';
import type { PageTree } from './page-tree.js';

/** Why PHP cannot read a JSON file. Sitewright can read one with a byte-order mark, but Automad cannot. */
function problemOf(file: string, isParsed: boolean): string | undefined {
  if (!unlessMissing(() => statSync(file))?.isFile()) return undefined;
  const text = readFileSync(file, 'utf8');
  if (text.startsWith('\uFEFF')) return 'starts with a byte-order mark';
  try {
    if (!isParsed) JSON.parse(text);
    return undefined;
  } catch (error) {
    return `is not valid JSON (${messageOf(error)})`;
  }
}

/** A page whose data file is broken is in no listing, so nothing else would report it. */
export function findUnreadableFiles(tree: PageTree): UnreadableFile[] {
  const pages = tree.all();
  const unreadable: UnreadableFile[] = [];
  const known = new Set(pages.map(({ path }) => path));
  const judge = (folder: string, name: 'data' | 'index'): void => {
    const problem = problemOf(join(tree.folderOf(folder), name), name === 'data' && known.has(folder));
    if (!problem) return;
    const effect = name === 'data' ? 'the page and those below it' : 'the order in it';
    unreadable.push({
      file: `pages${folder}${name}`,
      message: `The file ${problem}, so Automad ignores ${effect}.`,
    });
  };
  judge('/', 'data');
  for (const { path } of pages) {
    const children = tree.childNames(path);
    if (children.length > 1) judge(path, 'index');
    for (const child of children) judge(`${path}${child}/`, 'data');
  }
  return unreadable;
}
