import { posix } from 'node:path';
import { isRecord } from '../../common/records.js';
import { HOLE, type Literal, literalsOf } from '../source/literals.js';
import { StaticFiles } from '../config/static-files.js';
import type { Sources } from './sources.js';

/** Keys whose values are paths even when they are one word, which elsewhere may be a name or a title. */
const PATH_KEY = /dirs?$|^(entry|extends|module|file|files|include|exclude|content|custom|baseUrl|theme)$/i;
const TOOL_CONFIG = /^(package\.json|[jt]sconfig[^/]*\.json|[^/]+\.config\.\w+)$/;

/** A text of a config file that names a file or a folder of the project. */
export interface NamedPath extends Literal {
  /** The folder that it starts from. */
  base: string;
  /** From the project's root, without the glob at its end. */
  path: string;
  glob: string;
}

/** Krate's config, tsconfig.json, what they extend, and the configs of other tools in the root. */
export function configFilesOf(sources: Sources): string[] {
  const { config } = sources;
  const own = new Set([...config.sources, ...config.tsconfigs]);
  return sources.ownPaths().filter((path) => own.has(path) || TOOL_CONFIG.test(path));
}

export function namedPathsIn(sources: Sources, file: string): NamedPath[] {
  const folder = posix.dirname(file);
  const isKrates = sources.config.sources.includes(file);
  const options = new StaticFiles((path) => sources.text(path)).object(file)?.['compilerOptions'];
  const baseUrl = isRecord(options) && typeof options['baseUrl'] === 'string' ? options['baseUrl'] : '.';
  return (literalsOf(file, sources.text(file) ?? '') ?? []).flatMap((literal) => {
    const { value, keys } = literal;
    const isPath = PATH_KEY.test(keys[0] ?? '') || /[./]/.test(value);
    // The key of an alias looks like a path too.
    if (!isPath || value === keys[0] || /^(\/|[\w-]+:|$)/.test(value) || HOLE.test(value)) return [];
    const [, name = '', glob = ''] = /^(.*?)((?:\/[^/]*[*{].*|\/)?)$/s.exec(value)!;
    const startsAtFile = !isKrates || /^(extends|module)$/.test(keys[0] ?? '');
    const bases = [
      ...(keys[1] === 'paths' ? [posix.join(folder, baseUrl)] : []),
      startsAtFile ? folder : '.',
    ];
    return bases.map((base) => ({ ...literal, base, path: posix.join(base, name), glob }));
  });
}
