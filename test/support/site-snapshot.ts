import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { contentOf } from '../../src/automad/model/document.js';
import { PageTree } from '../../src/automad/backend/folder/page-tree.js';

/** Every page in tree order, and the shared data, without time stamps. A file that is not whole throws. */
export function snapshotOf(root: string) {
  const versions = (file: string) => {
    const { draft, published } = existsSync(file) ? JSON.parse(readFileSync(file, 'utf8')) : ({} as any);
    const content = (state: any) => (state && !Array.isArray(state) ? contentOf(state) : undefined);
    return { draft: content(draft), published: content(published) };
  };
  const pages = new PageTree(root)
    .all()
    .map(({ url, path }) => ({ url, ...versions(join(root, 'pages', path, 'data')) }));
  return [...pages, { url: 'shared', ...versions(join(root, 'shared/data')) }];
}
