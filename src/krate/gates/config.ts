import { didYouMean } from '../../common/near-matches.js';
import { isRecord } from '../../common/records.js';
import { collectionsOf, ENTRY_FILE } from '../content/collections.js';
import { readFrontmatter } from '../content/frontmatter.js';
import { FIELD_TYPES, schemaViolations } from '../content/schema.js';
import { configFilesOf, namedPathsIn } from '../project/named-paths.js';
import { below } from '../project/places.js';
import type { Sources } from '../project/sources.js';
import { UNKNOWN_KEYS } from '../source/static-value.js';
import { namesIn, nodesOf, parseIfValid, SCRIPT_FILE } from '../source/syntax.js';
import { type Change, Problems } from './change.js';

/** The keys that Krate's reference gives, by the object that holds them. "*" stands for any name or item. */
const KEYS: Record<string, string> = {
  '': `entry outDir pagesDir publicDir site seo robots minify minifyHTML minifyCSS minifyJS sourcemap compress head
    headers security images devServer tailwind csp markdown runtime ssr ppr viewTransitions plugins extends deploy
    i18n versions redirects rewrites serverComponents runtimeComponents serverDirs runtimeDirs pathAliases
    tsBaseDir content output compat checks dce fonts go goApi basePath server cors api validate trailingSlash cache
    auth native emitReact serverExternalPackages outputFileTracingIncludes $schema`,
  site: 'url name description image titleTemplate twitter themeColor locale',
  seo: 'baseUrl siteName description image',
  i18n: 'defaultLocale locales localeLabels routing',
  checks: 'enabled a11y seo perf rules ignore budget failOn custom',
  'checks.budget': 'js hydration islandJS route',
  'redirects.*': 'source destination permanent',
  'rewrites.*': 'source destination',
  'content.*': 'dir schema',
  'content.*.schema.*': 'type required optional enum default',
};

function typosIn(value: unknown, path: string[] = [], shape: string = ''): string[] {
  const type = shape === 'content.*.schema.*' && (isRecord(value) ? value['type'] : value);
  const typos: string[] = [];
  if (typeof type === 'string' && !FIELD_TYPES.includes(type.trim()) && !/^(any|unknown|object)$/.test(type))
    typos.push(
      `${path.join('.')} has the type "${type}", for which Krate checks nothing.${didYouMean(type, FIELD_TYPES) || ` It knows ${FIELD_TYPES.join(', ')}.`}`,
    );
  if (typeof value !== 'object' || value === null) return typos;
  const known = KEYS[shape]?.split(/\s+/);
  for (const [key, item] of Object.entries(value)) {
    const inner = [shape, known || key === 'schema' ? key : '*'].filter(Boolean).join('.');
    if (known && key !== UNKNOWN_KEYS && !known.includes(key))
      typos.push(
        `${[...path, key].join('.')} is no key of Krate's reference, and may be ignored.${didYouMean(key, known)}`,
      );
    else if (Object.keys(KEYS).some((owner) => `${owner}.`.startsWith(`${inner}.`)))
      typos.push(...typosIn(item, [...path, key], inner));
  }
  return typos;
}

/** The functions that a file calls, but neither imports nor declares. */
function undefinedCalls(path: string, text: string): string[] {
  const program = SCRIPT_FILE.test(path) && parseIfValid(path, text)?.program;
  const nodes = program ? nodesOf(program) : [];
  const declared = new Set(
    nodes.flatMap((node) => [
      ...('id' in node ? namesIn(node.id) : []),
      ...('local' in node ? namesIn(node.local) : []),
      ...('params' in node ? node.params.flatMap(namesIn) : []),
    ]),
  );
  return nodes
    .flatMap((node) => (node.type === 'CallExpression' ? namesIn(node.callee) : []))
    .filter((name) => !declared.has(name) && name !== 'require' && !(name in globalThis))
    .map((name) => `${path} calls ${name}() without importing it, so Krate cannot run it.`);
}

function faultsOf(sources: Sources): string[] {
  const { file, values, sources: files } = sources.config;
  const unread = values['extends'] !== undefined && UNKNOWN_KEYS in values;
  return [
    ...typosIn(values).map((typo) => `${file}: ${typo}`),
    ...files.flatMap((path) => undefinedCalls(path, sources.text(path) ?? '')),
    ...(unread ? [`${file}: a config that it extends cannot be found or read.`] : []),
  ];
}

/** The paths that the configs name and that have no file. */
function missingPaths({ before, after, written }: Change, problems: Problems): void {
  const isThere = (sources: Sources, path: string): boolean =>
    sources.resolver.resolve('config', `./${path}`) !== undefined ||
    sources.paths().some((file) => below(path, file));
  for (const file of configFilesOf(after)) {
    for (const { path, value, keys } of namedPathsIn(after, file)) {
      const mustExist =
        /^(pagesDir|entry|module|custom)$/.test(keys[0] ?? '') &&
        !path.startsWith('../') &&
        after.config.sources.includes(file);
      const isNew = written.has(file) && !before.text(file)?.includes(value);
      if ((isNew ? mustExist : isThere(before, path)) && !isThere(after, path))
        problems.add(`${file} names {}, where there is no file.`, value);
    }
  }
}

/** The entries that a changed schema no longer admits. Krate fails the build over them. */
function invalidEntries({ before, after, written }: Change, problems: Problems): void {
  const { workspace } = after.project;
  const former = new Map(collectionsOf(workspace, before.config).map(({ name, fields }) => [name, fields]));
  for (const { name, dir, fields } of collectionsOf(workspace, after.config)) {
    if (!dir || JSON.stringify(fields) === JSON.stringify(former.get(name))) continue;
    for (const path of after
      .paths()
      .filter((file) => ENTRY_FILE.test(file) && below(dir, file) && !written.has(file))) {
      const { data } = readFrontmatter(after.text(path) ?? '', after.config.legacy);
      const known = schemaViolations(former.get(name) ?? {}, data);
      for (const violation of schemaViolations(fields, data).filter((one) => !known.includes(one)))
        problems.add(`The build fails on {}: ${violation.replace(/, not .*/, '')}.`, path);
    }
  }
}

/** What the change makes wrong in the config, or wrong by it. */
export function configFaults(change: Change): string[] {
  const { before, after, steps } = change;
  const problems = new Problems();
  const isChanged = before.config !== after.config;
  if (isChanged || steps.some((step) => !step.after)) missingPaths(change, problems);
  if (!isChanged) return problems.sentences();
  invalidEntries(change, problems);
  const known = faultsOf(before);
  return [...faultsOf(after).filter((fault) => !known.includes(fault)), ...problems.sentences()];
}
