import { posix } from 'node:path';
import type { ProjectChanges } from '../project/changes.js';
import { below } from '../project/places.js';
import { computedImportsOf } from '../source/imports.js';
import { wayFrom } from '../source/module-resolver.js';
import type { Splice } from '../source/splice.js';

/** Whether a name holds the fixed parts in order. It may go on after them, since an import can omit the extension. */
function fitsParts(name: string, parts: string[]): boolean {
  let at = 0;
  return (
    name.startsWith(parts[0]!) &&
    parts.every((part) => {
      const found = name.indexOf(part, at);
      at = found + part.length;
      return found >= 0;
    })
  );
}

/**
 * The new folder for each import with a computed name, in a file that was at `origin`. It follows when all that
 * it could load moves alike, and gets a warning when only some of that does.
 */
export function followComputedImports(
  changes: ProjectChanges,
  moves: Map<string, string>,
  { origin, path, text }: { origin: string; path: string; text: string },
): Splice[] {
  return computedImportsOf(path, text).flatMap(({ parts: [first, ...rest], start }) => {
    const way = first!.slice(0, first!.lastIndexOf('/'));
    const folder = posix.join(posix.dirname(origin), way);
    const parts = [first!.slice(way.length + 1), ...rest];
    const folders = new Set(
      changes.before.paths().flatMap((file) => {
        const name = file !== origin && below(folder, file);
        if (!name || !fitsParts(name, parts)) return [];
        const now = `./${moves.get(file) ?? file}`;
        return [now.endsWith(`/${name}`) ? posix.normalize(now.slice(0, -name.length - 1)) : undefined];
      }),
    );
    const isSplit = folders.size > 1 || folders.has(undefined);
    if (isSplit)
      changes.warnings.push(
        `${path} imports from ${folder} by a computed name, which does not follow single files. Check that it still finds them.`,
      );
    const target = (!isSplit && [...folders][0]) || folder;
    if (posix.join(posix.dirname(path), way) === target) return [];
    const newWay = wayFrom(posix.dirname(path), target).replace(/[`$]/g, '\\$&');
    return { start, end: start + way.length, text: newWay };
  });
}
