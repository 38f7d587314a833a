import { existsSync, readdirSync } from 'node:fs';
import { basename, dirname, join, posix, resolve } from 'node:path';
import { unlessMissing } from '../common/files.js';
import { didYouMean, nearMatches } from '../common/near-matches.js';

/** macOS stores accents apart from their letters, and puts a narrow space before the "PM" of a screenshot. */
function asTyped(name: string): string {
  return name.normalize().replace(/\p{Zs}/gu, ' ');
}

/** The name that is `given`, or else the only one that a person would type that way. */
export function storedName(given: string, names: string[]): string | undefined {
  if (names.includes(given)) return given;
  const typed = asTyped(given);
  const [only, ...others] = names.filter((name) => asTyped(name) === typed);
  return others.length === 0 ? only : undefined;
}

/** A path with each of its names as the disk spells it. A relative one starts at `root`, and stays relative. */
export function storedPath(path: string, root: string = ''): string {
  if (!/[^!-~]/.test(path) || dirname(path) === path || existsSync(resolve(root, path))) return path;
  const [folder, name] = [storedPath(dirname(path), root), basename(path)];
  return join(
    folder,
    storedName(name, unlessMissing(() => readdirSync(resolve(root, folder))) ?? []) ?? name,
  );
}

/** `didYouMean` for a missing file. A namesake in another folder is the likeliest slip. */
export function didYouMeanFile(wanted: string, paths: string[]): string {
  const namesakes = paths.filter((path) => posix.basename(path) === posix.basename(wanted));
  const [closest = namesakes[0]] = nearMatches(wanted, namesakes);
  return closest ? ` Did you mean ${closest}?` : didYouMean(wanted, paths);
}
