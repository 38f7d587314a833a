import { posix } from 'node:path';
import { isRecord } from '../../common/records.js';
import type { Alias } from '../source/module-resolver.js';
import type { StaticFiles } from './static-files.js';

interface PathOptions {
  baseUrl?: string;
  paths?: unknown;
  /** The folder of the file that sets `paths`. */
  folder?: string;
}

const joined = (folder: string, path: string): string => posix.join(folder, path.replaceAll('\\', '/'));

function optionsOf(files: StaticFiles, path: string, extending: string[] = []): PathOptions {
  const { compilerOptions, extends: bases = [] } = (!extending.includes(path) && files.object(path)) || {};
  const inherited = [bases].flat().map((specifier) => {
    const base = (typeof specifier === 'string' ? files.placesOf(path, specifier) : [])
      .flatMap((place) => [place, `${place}.json`, `${place}/tsconfig.json`])
      .find((candidate) => files.has(candidate));
    return base && optionsOf(files, base, [...extending, path]);
  });
  const { baseUrl, paths } = isRecord(compilerOptions) ? compilerOptions : {};
  const folder = posix.dirname(path);
  return Object.assign(
    {},
    ...inherited,
    typeof baseUrl === 'string' && { baseUrl: joined(folder, baseUrl) },
    isRecord(paths) && { paths, folder },
  );
}

/** Where a target is not found below its base, Krate looks below the project's root. */
function aliasesIn(paths: unknown, base: string): Alias[] {
  const aliases = Object.entries(isRecord(paths) ? paths : {}).flatMap(([name, targets]) =>
    [...new Set([base, '.'])].flatMap((folder) =>
      [targets].flat().flatMap((target) => {
        if (typeof target !== 'string') return [];
        const [prefix, path] = [name, joined(folder, target)].map((part) => part.replace(/\*$/, ''));
        return { prefix: prefix!, target: path!, wildcard: name.endsWith('*') };
      }),
    ),
  );
  return aliases.sort((a, b) => b.prefix.length - a.prefix.length);
}

/** The import aliases of Krate's config and of tsconfig.json, in the order in which they are tried. */
export function aliasesOf(
  tsconfigs: StaticFiles,
  { pathAliases, tsBaseDir }: Record<string, unknown>,
): Alias[] {
  const { baseUrl, paths, folder = '.' } = optionsOf(tsconfigs, 'tsconfig.json');
  return [
    ...aliasesIn(pathAliases, typeof tsBaseDir === 'string' ? tsBaseDir : '.'),
    ...aliasesIn(paths, baseUrl ?? folder),
    ...(baseUrl ? aliasesIn({ '*': `${baseUrl}/*` }, '.') : []),
  ];
}
