import { posix } from 'node:path';
import { didYouMean, nearMatches } from '../common/near-matches.js';

/** `didYouMean` for a missing file. A namesake in another folder is the likeliest slip. */
export function didYouMeanFile(wanted: string, paths: string[]): string {
  const namesakes = paths.filter((path) => posix.basename(path) === posix.basename(wanted));
  const [closest = namesakes[0]] = nearMatches(wanted, namesakes);
  return closest ? ` Did you mean ${closest}?` : didYouMean(wanted, paths);
}
