import { API_FOLDER, below, endpointOf, isActionModule, MIDDLEWARE_FILES } from '../project/places.js';
import type { Sources } from '../project/sources.js';
import { serverTierOf } from '../project/tiers.js';
import { canImport } from '../source/imports.js';
import { type Change, Problems } from './change.js';

/** What is wrong with one import. `key` tells whether it was wrong in the same way before. */
interface Fault {
  key: string;
  problem: string;
}

function tierOf(sources: Sources, path: string): string | undefined {
  return serverTierOf(path, sources.text(path) ?? '', sources.config);
}

/** Code that never reaches a browser may import any tier. From 0.5, so may an async page. */
function isClientCode(sources: Sources, path: string): boolean {
  const { config } = sources;
  const text = sources.text(path) ?? '';
  const isOnServer =
    below(API_FOLDER, path) ??
    endpointOf(path, config) ??
    (MIDDLEWARE_FILES.includes(path) ||
      config.sources.includes(path) ||
      /\.(test|spec)\./.test(path) ||
      isActionModule(text));
  return !isOnServer && !tierOf(sources, path) && (config.legacy || !/^export default async\b/m.test(text));
}

/** `wasFile` knows the imports whose alias the change takes away, which now look like packages. */
function faultsOf(sources: Sources, path: string, wasFile?: (specifier: string) => boolean): Fault[] {
  const { resolver, config } = sources;
  return sources.importsOf(path).flatMap(({ specifier, names = [], typeOnly }): Fault[] => {
    const target = resolver.resolve(path, specifier);
    if (!target) {
      const problem = `The import "${specifier}" in {} leads to no file. Krate may build without it and say nothing.`;
      return resolver.isLocal(path, specifier) || wasFile?.(specifier)
        ? [{ key: `missing ${specifier.split('/').at(-1)}`, problem }]
        : [];
    }
    const exported = names.length > 0 ? sources.exportsOf(target) : undefined;
    const faults = names
      .filter((name) => exported && !exported.has(name))
      .map((name) => ({
        key: `export ${name}`,
        problem: `${target} has no ${name === 'default' ? 'default export' : `export "${name}"`}, which is imported by {}.`,
      }));
    const tier = (config.legacy || !typeOnly) && tierOf(sources, target);
    if (!tier || !isClientCode(sources, path)) return faults;
    const problem = `${target} is a ${tier} component, so the build fails on its import in {}. Start the importing file with "// @server", or make the component static.`;
    return [...faults, { key: `tier ${names.join()}`, problem }];
  });
}

/** Whether a file that imports this one could notice the change. */
function looksDifferent({ before, after, written, moved }: Change, path: string): boolean {
  const now = moved(path);
  if (tierOf(before, path) !== tierOf(after, now)) return true;
  const isRewritten = written.get(now)?.onlyFollows === false;
  if (!isRewritten && !/\bexport\s*\*/.test(before.text(path) ?? '')) return false;
  const [had, has] = [before.exportsOf(path), after.exportsOf(now)];
  return Boolean(had && has && [...had].some((name) => !has.has(name)));
}

/** The files that may have an import which the change breaks. Most changes need no look at the others. */
function suspectsOf(change: Change): string[] {
  const { before, after, steps, written, moved, origin } = change;
  const differences = new Map<string, boolean>();
  const differs = (path: string): boolean =>
    differences.get(path) ?? differences.set(path, looksDifferent(change, path)).get(path)!;
  const reachesOthers =
    before.config !== after.config ||
    steps.some(({ path, before: had, after: has }) => had && (!has || (canImport(path) && differs(path))));
  return (reachesOthers ? after.ownPaths() : [...written.keys()]).filter((path) => {
    if (!canImport(path)) return false;
    if (written.get(path)?.onlyFollows === false || tierOf(before, origin(path)) !== tierOf(after, path))
      return true;
    const now = after.likelyImportsOf(path);
    const former = written.has(path) ? before.likelyImportsOf(origin(path)) : now;
    return former.some(({ specifier }, index) => {
      const target = before.resolver.resolve(origin(path), specifier);
      return (
        target &&
        (after.resolver.resolve(path, now[index]?.specifier ?? '') !== moved(target) || differs(target))
      );
    });
  });
}

/** Imports that lead nowhere, ask for an export that is gone, or cross from the browser to the server. */
export function brokenImports(change: Change): string[] {
  const { before, after, origin } = change;
  const problems = new Problems();
  for (const path of suspectsOf(change)) {
    const faults = faultsOf(after, path, (specifier) =>
      Boolean(before.resolver.resolve(origin(path), specifier)),
    );
    const known = new Set(faults.length > 0 ? faultsOf(before, origin(path)).map(({ key }) => key) : []);
    for (const { key, problem } of faults) if (!known.has(key)) problems.add(problem, path);
  }
  return problems.sentences();
}
