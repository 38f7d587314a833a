import { ToolError } from '../../../common/errors.js';
import type { UnreadableFile } from '../documents.js';
import { IgnoredFile } from './json-files.js';
import type { PageTree } from './page-tree.js';

/** A page whose data file is broken is in no listing, so nothing else would report it. */
export function findUnreadableFiles(tree: PageTree): UnreadableFile[] {
  const unreadable: UnreadableFile[] = [];
  const judge = (file: string, effect: string, read: () => unknown): void => {
    try {
      read();
    } catch (error) {
      if (!(error instanceof ToolError)) throw error;
      if (error instanceof IgnoredFile)
        unreadable.push({
          file: `pages${file}`,
          message: `The file ${error.problem}, so Automad ignores ${effect}.`,
        });
    }
  };
  for (const { path } of tree.all()) {
    const children = tree.childNames(path);
    if (children.length > 1) judge(`${path}index`, 'the order in it', () => tree.orderAt(path));
    for (const child of children)
      judge(`${path}${child}/data`, 'the page and those below it', () => tree.documentAt(`${path}${child}/`));
  }
  return unreadable;
}
