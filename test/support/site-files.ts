import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { globSync } from 'tinyglobby';

/** The hash of each file that makes up a site, by its path. Automad adds to `.history` at every save. */
export function fileHashesOf(root: string): Record<string, string> {
  const paths = globSync('{pages,shared,config,packages}/**', {
    cwd: root,
    dot: true,
    ignore: '**/.history',
  });
  const hash = (path: string) =>
    createHash('sha256')
      .update(readFileSync(join(root, path)))
      .digest('hex');
  return Object.fromEntries(paths.sort().map((path) => [path, hash(path)]));
}
