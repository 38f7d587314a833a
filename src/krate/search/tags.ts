import { moduleOf } from '../source/imports.js';
import { nameOf, nodesOf } from '../source/syntax.js';
import type { Origins } from './origins.js';

export const BUILT_IN_COMPONENTS = ['Head', 'Link', 'Script', 'Style', 'Icon', 'Image'];
const NEED_NO_IMPORT = new Set([...BUILT_IN_COMPONENTS, 'Suspense']);
const JSX_FILE = /\.[jt]sx$/;

/** A tag for which Krate builds an empty <span>, without an error. */
export interface LostTag {
  tag: string;
  offset: number;
  /** Goes on after "<Tag>". */
  cause: string;
  repair: string;
}

/** Krate 0.3.0 follows imports and `export *`, but no `export { } from`, and no ".js" to a TypeScript file. */
function isLoaded(origins: Origins, importer: string, wanted: string): boolean {
  const loaded = new Set([importer]);
  for (const path of loaded) {
    for (const node of origins.programOf(path)?.body ?? []) {
      if (node.type !== 'ImportDeclaration' && node.type !== 'ExportAllDeclaration') continue;
      const target = origins.sources.resolver.resolve(path, node.source.value);
      if (target && (target.endsWith('.js') || !node.source.value.endsWith('.js'))) loaded.add(target);
    }
    if (loaded.has(wanted)) return true;
  }
  return false;
}

/** Krate 0.3.0 looks a tag up by its name, among what the loaded files declare. */
function whyNotFound(origins: Origins, path: string, tag: string): [string, string] | undefined {
  const [local, member] = tag.split('.') as [string, string?];
  const binding = origins.importOf(path, local);
  if (!binding || (binding.exported === '*') !== Boolean(member)) return undefined;
  const origin = origins.ofExport(binding.target, member ?? binding.exported);
  if (!origin || (origin.name === tag && isLoaded(origins, path, origin.path))) return undefined;
  if (!origin.name) return [`has no name in ${origin.path}`, `Name the function ${member ?? tag}.`];
  if (origin.name === tag)
    return [
      'comes through a named re-export or a ".js" path',
      `Import it straight from ${origin.path}, without the extension.`,
    ];
  return [`is called ${origin.name} in ${origin.path}`, 'Use one name in both places.'];
}

/** The first use of each component that would be missing from the page. */
export function lostTags(origins: Origins, path: string): LostTag[] {
  const text = JSX_FILE.test(path) ? (origins.sources.text(path) ?? '') : '';
  const mayHaveOne = [...text.matchAll(/<(\p{Lu}[\w$]*|[\w$]+\.)/gu)].some(
    ([, name]) => !NEED_NO_IMPORT.has(name!),
  );
  const program = mayHaveOne && origins.programOf(path);
  if (!program) return [];
  const nodes = nodesOf(program).sort((a, b) => b.start! - a.start!);
  const known = new Set(nodes.flatMap((node) => (node.type === 'Identifier' ? node.name : [])));
  const tags = new Map(
    nodes.flatMap((node) =>
      node.type === 'JSXOpeningElement' ? [[text.slice(node.name.start!, node.name.end!), node.start!]] : [],
    ),
  );
  return [...tags].flatMap(([tag, offset]) => {
    if (!/^\p{Lu}|\./u.test(tag) || NEED_NO_IMPORT.has(tag)) return [];
    if (!known.has(tag.split('.')[0]!))
      return { tag, offset, cause: 'is not imported, so Krate may leave it out', repair: 'Import it.' };
    const why = origins.sources.config.legacy && whyNotFound(origins, path, tag);
    return why ? { tag, offset, cause: `${why[0]}, so Krate 0.3 leaves it out`, repair: why[1] } : [];
  });
}

/** The name of an attribute for each time that an element repeats it. */
export function repeatedAttributes(path: string, text: string): string[] {
  const program = moduleOf(path, text)?.program;
  return (program ? nodesOf(program) : []).flatMap((node) => {
    if (node.type !== 'JSXOpeningElement') return [];
    const names = node.attributes.map((item) => item.type === 'JSXAttribute' && nameOf(item.name));
    return names.flatMap((name, index) => (name && names.indexOf(name) < index ? name : []));
  });
}
