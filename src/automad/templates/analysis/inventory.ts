import { firstFew } from '../../../common/paging.js';
import { holdsBlocks } from '../../model/field-kinds.js';
import type { FieldTexts } from '../syntax/manifest.js';
import { excerpt } from '../syntax/problems.js';
import type { Budget } from './budget.js';
import { addTo } from './definitions.js';
import type { Scope } from './scope.js';
import type { Theme } from './theme.js';

const FOLDERS = new Set(['components', 'blocks', 'snippets', 'client', 'icons', 'i18n', 'lib']);
const BUILD_FILE = /^(?:dist\/|(?:package|composer|tsconfig)\.json$|esbuild\.|[^/]+\.config\.[cm]?[jt]s$)/;
const STARTER_KIT_MARKERS = ['client/index.ts', 'esbuild.js', 'bin/dev.sh', 'lib/functions.php'];
/** Characters for one list, so that a thousand icons do not crowd out the fields. */
export const LIST_ROOM = 1500;
const SOURCES_SHOWN = 3;

/** How many texts of each kind a language has. */
type TextCounts = Record<keyof FieldTexts, number>;

export interface Inventory {
  manifests?: Record<string, Record<string, string>>;
  fields?: string[];
  blockFields?: string[];
  files?: Record<string, string[]>;
  snippets?: string[];
  functions?: string[];
  masks?: Record<string, string[]>;
  translations?: Record<string, TextCounts>;
  starterKit?: { markers: string[] };
  fieldSources?: Record<string, string[]>;
}

function groupOf(path: string): string {
  const [folder = '', below] = path.split('/');
  if (below !== undefined && FOLDERS.has(folder)) return folder;
  if (below === undefined && path.endsWith('.php')) return 'templates';
  return BUILD_FILE.test(path) ? 'build' : 'other';
}

function aboutOf(values: Record<string, unknown>): Record<string, string> {
  const names = ['name', 'version', 'author', 'license'];
  return Object.fromEntries(
    names.flatMap((name) => (typeof values[name] === 'string' ? [[name, excerpt(values[name])]] : [])),
  );
}

/** The fields that files in scope name, each with the first few of those files. */
export function fieldsIn(theme: Theme, scope: Scope): [name: string, sources: string[]][] {
  return [...theme.fields].flatMap(([name, all]): [string, string[]][] => {
    const sources = firstFew(all.filter(scope), SOURCES_SHOWN);
    return sources ? [[name, sources]] : [];
  });
}

function masksOf(theme: Theme, budget: Budget): Record<string, string[]> | undefined {
  return budget.lists('masks', Object.entries(theme.manifest.value.masks), LIST_ROOM);
}

/** What a theme consists of. */
export function inventoryOf(theme: Theme, scope: Scope, budget: Budget): Inventory {
  const groups = new Map<string, string[]>();
  for (const path of theme.paths) if (scope(path)) addTo(groups, groupOf(path), path);
  const fields = fieldsIn(theme, scope);
  const names = fields.map(([name]) => name);
  const manifests = Object.entries({
    theme: theme.manifest.value.about,
    package: theme.packageJson.root,
    composer: theme.composerJson.root,
  }).filter(([name]) => theme.paths.has(`${name}.json`));
  const translations = [...theme.translations].map(([locale, { value }]): [string, TextCounts] => [
    locale,
    { labels: value.labels.size, options: value.options.size, tooltips: value.tooltips.size },
  ]);
  const defined = (all: Map<string, unknown>): string[] =>
    [...all.keys()].filter((name) =>
      theme.definitions.filesDefining(name).some(({ path }) => scope(theme.relative(path))),
    );
  const markers = STARTER_KIT_MARKERS.filter((path) => theme.paths.has(path));
  return {
    manifests: budget.record(
      'manifests',
      manifests.map(([name, values]) => [name, aboutOf(values)]),
    ),
    fields: budget.list('fields', names, 2 * LIST_ROOM),
    blockFields: budget.list('blockFields', names.filter(holdsBlocks), LIST_ROOM),
    files: budget.lists('files', [...groups], LIST_ROOM),
    snippets: budget.list('snippets', defined(theme.definitions.snippets), LIST_ROOM),
    functions: budget.list('functions', defined(theme.definitions.functions), LIST_ROOM),
    masks: masksOf(theme, budget),
    translations: budget.record('translations', translations, LIST_ROOM),
    starterKit: markers.length > 1 ? { markers } : undefined,
    fieldSources: budget.record('fieldSources', fields),
  };
}
