import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

/** The @krate/core package of a project. Workspaces hoist it, so the search goes upwards. */
export function installedCore(folder: string): { version?: string; wrapper: string } | undefined {
  const core = join(folder, 'node_modules/@krate/core');
  if (!existsSync(join(core, 'package.json')))
    return dirname(folder) === folder ? undefined : installedCore(dirname(folder));
  const { version, bin } = JSON.parse(readFileSync(join(core, 'package.json'), 'utf8')) as {
    version?: string;
    bin?: string | { krate?: string };
  };
  return { version, wrapper: join(core, (typeof bin === 'string' ? bin : bin?.krate) ?? 'bin/krate.js') };
}
