import { isAbsolute, posix } from 'node:path';
import type { ToolError } from '../../common/errors.js';
import type { Workspace } from '../../workspace/workspace.js';
import type { Alias } from '../source/module-resolver.js';
import { COMPUTED, UNKNOWN_KEYS } from '../source/static-value.js';

export interface KrateConfig {
  file: string;
  /** Why the file cannot be read. The rest then holds Krate's defaults. */
  problem?: ToolError;
  /** The config file, and the files that it extends and imports. */
  sources: string[];
  /** tsconfig.json and the files that it extends. */
  tsconfigs: string[];
  /** Every path that was looked at, whether a file is there or not. */
  inputs: Set<string>;
  /** All keys as written. A value that only running the file would give is `COMPUTED`. */
  values: Record<string, unknown>;
  /** Dotted paths of the computed values. "*" stands for keys that are not known. */
  computed: string[];
  /** These three are relative to the root, and hold Krate's default when they are computed. */
  pagesDir: string;
  outDir: string;
  publicDir: string;
  /** Such as "https://example.com", if the config names the site's URL. */
  origin?: string;
  /** Empty, or a path with a leading and no trailing slash. */
  basePath: string;
  /** The `checks` key, when it is an object. */
  checks?: Record<string, unknown>;
  aliases: Alias[];
  /** True for a project on Krate 0.4 or older, which has no route groups and no slots. */
  legacy: boolean;
}

/** A folder of the config, relative to the root. */
export function folderOf(workspace: Workspace, value: unknown, fallback: string): string {
  if (typeof value !== 'string' || value === '') return fallback;
  const path = isAbsolute(value) ? (workspace.realName(value) ?? '..') : value.replaceAll('\\', '/');
  return posix.normalize(path).replace(/\/$/, '');
}

/** A sentence for replies that rest on one of these keys, if any of them is computed. */
export function computedNote(config: KrateConfig, ...keys: string[]): string | undefined {
  const unknown = keys.filter((key) => (config.values[key] ?? config.values[UNKNOWN_KEYS]) === COMPUTED);
  if (unknown.length === 0) return undefined;
  return `${unknown.join(' and ')} cannot be known, because ${config.file} computes values and is not run. The default was assumed.`;
}
