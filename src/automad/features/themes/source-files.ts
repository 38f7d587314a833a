import { readdirSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { join, relative, sep } from 'node:path';
import { ToolError } from '../../../common/errors.js';
import { Policy } from '../../../workspace/policy.js';
import type { Workspace } from '../../../workspace/workspace.js';
import { isTheme } from '../../templates/theme-finder.js';

const MOST_ENTRIES = 5000;
const MOST_BYTES = 100 * 1024 * 1024;
const NEVER_COPIED = new Set(['.git', 'node_modules', '.DS_Store']);
/** With no rules of its own, a policy refuses just the files that hold secrets. A source cannot loosen it. */
const DEFAULT_POLICY = new Policy('.sitewright.json', '.sitewright.json', '{}', []);

export function mayHoldSecrets(path: string): boolean {
  return DEFAULT_POLICY.refusal(path, 'read') !== undefined;
}

export interface SourceFiles {
  /** By their path in the theme. */
  files: Map<string, { bytes: Buffer; executable: boolean }>;
  /** Secrets, and links that lead nowhere or out of the source. */
  skipped: string[];
}

function realPathIfAny(path: string): string | undefined {
  try {
    return realpathSync.native(path);
  } catch {
    return undefined; // A link to nothing, or to itself.
  }
}

/** What a copy of the theme in `folder` consists of. A link that stays inside becomes the file it names. */
export function readSource(themes: Workspace, folder: string, label: string): SourceFiles {
  const root = realpathSync.native(folder);
  if (!isTheme(readdirSync(root))) {
    throw new ToolError(
      'VALIDATION',
      `${label} is no Automad theme. Name a folder or repository with a theme.json and a PHP template at its top.`,
    );
  }
  const mayCopy = (path: string, real: string): boolean => {
    const inThemes = themes.realName(real);
    return (
      real.startsWith(root + sep) &&
      ![path, relative(root, real).replaceAll(sep, '/')].some(mayHoldSecrets) &&
      (inThemes === undefined || themes.permits(inThemes, 'read'))
    );
  };
  const source: SourceFiles = { files: new Map(), skipped: [] };
  let entries = 0;
  let size = 0;
  const walk = (prefix: string, ancestors: string[]): void => {
    for (const name of readdirSync(join(root, prefix)).sort()) {
      if (NEVER_COPIED.has(name)) continue;
      const path = prefix + name;
      const real = realPathIfAny(join(root, path));
      const stats = real && mayCopy(path, real) && !ancestors.includes(real) ? statSync(real) : undefined;
      size += stats?.isFile() ? stats.size : 0;
      if (++entries > MOST_ENTRIES || size > MOST_BYTES) {
        throw new ToolError(
          'VALIDATION',
          `${label} has more than ${MOST_ENTRIES} files or ${MOST_BYTES} bytes, the limit. Copy it by hand.`,
        );
      }
      if (real && stats?.isDirectory()) walk(`${path}/`, [...ancestors, real]);
      else if (real && stats?.isFile())
        source.files.set(path, { bytes: readFileSync(real), executable: (stats.mode & 0o100) !== 0 });
      else source.skipped.push(path);
    }
  };
  walk('', [root]);
  return source;
}
