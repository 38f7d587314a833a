import { posix } from 'node:path';
import { ToolError } from '../../../common/errors.js';
import { storedName } from '../../../workspace/near-files.js';
import type { Theme } from './theme.js';

/** Whether a path, relative to the theme, belongs to the part that the caller asked about. */
export type Scope = (path: string | undefined) => boolean;

/** The whole theme; or a folder or file, with all that its files include. */
export function scopeOf(theme: Theme, given: string | undefined): Scope {
  const part = posix.join('/', given?.replaceAll('\\', '/') ?? '').replace(/^\/|\/$/g, '');
  if (!part) return () => true;
  const depth = part.split('/').length;
  const paths = [...theme.paths].filter((path) => storedName(part, [path.split('/', depth).join('/')]));
  if (paths.length === 0) {
    throw new ToolError(
      'NOT_FOUND',
      `${theme.key} has no ${part}. ${theme.suggest(part, () => theme.paths)}`.trim(),
    );
  }
  const templates = paths.filter((path) => path.endsWith('.php')).flatMap((path) => theme.file(path) ?? []);
  const included = [...theme.sources.reachedFrom(templates, 'dashboard')].map(({ path }) =>
    theme.relative(path),
  );
  const inScope = new Set<string | undefined>([...paths, ...included]);
  return (path) => inScope.has(path);
}
