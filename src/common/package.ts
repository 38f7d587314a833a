import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import manifest from '../../package.json' with { type: 'json' };

export const VERSION: string = manifest.version;

/** Bundled chunks sit in dist/chunks/, at the same depth as this file, so one path serves both. */
const PACKAGE_ROOT = fileURLToPath(new URL('../..', import.meta.url));

/** A file that ships with Sitewright, such as a knowledge page or the starter theme. */
export function packagePath(...segments: string[]): string {
  return join(PACKAGE_ROOT, ...segments);
}
