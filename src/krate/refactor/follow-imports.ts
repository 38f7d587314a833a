import { posix } from 'node:path';
import type { ProjectChanges } from '../project/changes.js';
import { canImport, type Import, leadingSpecifiers } from '../source/imports.js';
import { isRelative, wayFrom } from '../source/module-resolver.js';
import { followComputedImports } from './follow-computed-imports.js';

/** Rewrites each import that the moves of a change would break or lead astray. Returns the files that it changes. */
export async function followImports(changes: ProjectChanges): Promise<string[]> {
  const { before } = changes;
  const [after, moves] = [await changes.after(), changes.moves()];
  const origins = new Map([...moves].map(([from, to]) => [to, from]));
  return after.ownPaths().filter((path) => {
    const origin = origins.get(path) ?? path;
    const respelled = ({ specifier }: Import): string | undefined => {
      const [former, current] = [
        before.resolver.resolve(origin, specifier),
        after.resolver.resolve(path, specifier),
      ];
      if (!former) {
        if (specifier.includes('${')) return undefined;
        // It may lie outside the project, or be made by a build.
        if (current || posix.dirname(origin) === posix.dirname(path) || !isRelative(specifier))
          return undefined;
        return wayFrom(posix.dirname(path), posix.join(posix.dirname(origin), specifier));
      }
      const target = moves.get(former) ?? former;
      // A batch may have put a new file in the place of the moved one.
      const isReplaced = current === former && !origins.has(current);
      if (current === target || isReplaced || !after.has(target)) return undefined;
      return before.resolver.respell(origin, specifier, path, target, after.resolver);
    };
    const likely = after.likelyImportsOf(path).filter(respelled);
    const text = (canImport(path) && after.text(path)) || '';
    const computed = followComputedImports(changes, moves, { origin, path, text });
    if (likely.length + computed.length === 0) return false;
    const certain = leadingSpecifiers(text);
    const imports = likely.every(({ start }) => certain.has(start)) ? likely : after.importsOf(path);
    const splices = imports.flatMap((found) => {
      const quote = /["'`]/.exec(text[found.start - 1]!)?.[0];
      const specifier = respelled(found);
      if (!specifier) return [];
      return {
        ...found,
        text: quote ? specifier.replaceAll(quote, `\\${quote}`) : specifier.replace(/[\s()]/g, '\\$&'),
      };
    });
    changes.splice(path, text, [...splices, ...computed]);
    return splices.length + computed.length > 0;
  });
}
