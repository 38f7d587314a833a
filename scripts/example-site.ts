import { cpSync } from 'node:fs';
import { packagePath } from '../src/common/package.js';

/** Copies the example site, with its theme, into `target` and returns that folder. */
export function copyExampleSite(target: string): string {
  cpSync(packagePath('examples', 'automad-site'), target, { recursive: true });
  return target;
}
