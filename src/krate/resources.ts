import type { Completer, Resource } from '../actions/declare.js';
import { firstFew, pageOf, REPLY_CHARACTERS } from '../common/paging.js';
import { isRecord } from '../common/records.js';
import { collectionsOf, listEntries } from './content/collections.js';
import { shownFields } from './content/schema.js';
import type { KrateProject } from './project/project.js';
import { computedNote } from './config/config.js';
import { Dependencies } from './project/dependencies.js';
import { keepEnvSecrets, recordWithoutSecrets } from './config/secrets.js';
import { UNKNOWN_KEYS } from './source/static-value.js';
import { pageDetail, routeDescriber, routeList, type RouteRow } from './tools/read-pages.js';
import { pageOfRows } from './tools/replies.js';

const JSON_TYPE = 'application/json';

/** Keys known to hold no credentials by design. Of any other key, only the name is shown. */
const SHOWN_KEYS = new Set(
  `entry minify sourcemap basePath output devServer serverComponents runtimeComponents serverDirs runtimeDirs
  redirects rewrites seo robots plugins checks pathAliases markdown tailwind site i18n versions extends`.split(
    /\s+/,
  ),
);

export const completeRoutes: Completer<KrateProject> = async (project) =>
  (await project.routes()).map(({ route }) => route);

interface CollectionRow {
  name: string;
  dir: string;
  fields?: Record<string, unknown>;
  partlyKnown?: boolean;
  count?: number;
  files?: string[];
}

async function collections(
  project: KrateProject,
  withFiles: boolean,
): Promise<Record<string, CollectionRow>> {
  const { workspace } = project;
  const rows = collectionsOf(workspace, await project.config()).map(
    ({ name, dir, fields, partlyKnown }): [string, CollectionRow] => {
      const entries = dir && workspace.permits(dir, 'read') ? listEntries(workspace, dir) : undefined;
      return [
        name,
        {
          name,
          dir: dir ?? '[computed]',
          fields: shownFields(fields),
          partlyKnown,
          count: entries?.length,
          files: withFiles && entries ? firstFew(entries.map(({ path }) => path)) : undefined,
        },
      ];
    },
  );
  return Object.fromEntries(rows);
}

interface ShownConfig {
  /** The config's own keys. */
  [key: string]: unknown;
  content?: Record<string, CollectionRow>;
  otherKeys?: string[];
  computed?: string[];
  note?: string;
}

async function configResource(project: KrateProject): Promise<ShownConfig> {
  const config = await project.config();
  const { file, values, computed, outDir, pagesDir, publicDir } = config;
  project.workspace.locate(file, 'read');
  keepEnvSecrets(project.workspace.root);
  const folders = { outDir, pagesDir, publicDir };
  const shown = Object.entries(values).filter(([key]) => SHOWN_KEYS.has(key));
  const others = Object.keys(values).filter(
    (key) => !SHOWN_KEYS.has(key) && !(key in folders) && key !== 'content' && key !== UNKNOWN_KEYS,
  );
  const safe = recordWithoutSecrets(Object.fromEntries(shown));
  for (const [key, value] of Object.entries(safe))
    if (JSON.stringify(value)?.length > REPLY_CHARACTERS / 4) safe[key] = `[too long: read ${file}]`;
  const relative: Record<string, unknown> = JSON.parse(JSON.stringify(safe), (_key, value: unknown) =>
    typeof value === 'string' ? project.withoutRoot(value) : value,
  );
  const defaults = UNKNOWN_KEYS in values ? {} : { entry: 'src/index.tsx', minify: true, sourcemap: false };
  return {
    ...defaults,
    ...folders,
    ...relative,
    content: values['content'] === undefined ? undefined : await collections(project, false),
    otherKeys: firstFew(others),
    computed: firstFew(computed),
    note: computedNote(config, ...Object.keys(folders)),
  };
}

interface ShownManifest {
  /** The manifest's own keys. */
  [key: string]: unknown;
  built?: false;
  stale?: string;
  total?: number;
  note?: string;
}

async function manifestResource(project: KrateProject): Promise<ShownManifest> {
  const manifest = await project.manifest();
  if (!manifest) return { built: false };
  const { json, path } = manifest;
  const stale = await project.whyBuildIsStale();
  if (JSON.stringify(json).length <= REPLY_CHARACTERS) return { ...json, stale };
  const { items, total } = pageOf([json['pages']].flat().filter(isRecord));
  return { pages: items, total, stale, note: `Shortened. read_file ${path} gives all of it.` };
}

interface Graph {
  root: '.';
  routes: (RouteRow & { dependencies: string[] })[];
  /** The pages that use each file. */
  files: Record<string, string[]>;
  note?: string;
}

/** What `krate inspect` prints, but from the imports in the sources, so that it needs no build. */
async function graphResource(project: KrateProject): Promise<Graph> {
  const dependencies = new Dependencies(await project.sources());
  const describe = await routeDescriber(project);
  const { items, total, next } = await pageOfRows(await project.routes(), {}, async (route) => {
    const files = route.source ? dependencies.of(route.source) : [];
    // A row is counted with its share of "files" below, so that the whole stays within a reply.
    return {
      row: { ...(await describe(route)), dependencies: files },
      uses: files.map((file) => [file, route.source]),
    };
  });
  const files = new Map<string, Set<string>>();
  for (const [file, source] of items.flatMap(({ uses }) => uses) as [string, string][])
    files.set(file, (files.get(file) ?? new Set<string>()).add(source));
  return {
    root: '.',
    routes: items.map(({ row }) => row),
    files: Object.fromEntries([...files].map(([file, sources]) => [file, [...sources]])),
    note: next
      ? `The first ${next} of ${total} routes. find_references names all importers of a file.`
      : undefined,
  };
}

export const krateResources: Resource<KrateProject>[] = [
  {
    uri: 'krate://routes',
    name: 'routes',
    description: 'The routes, as list_routes gives them',
    mimeType: JSON_TYPE,
    read: (_variables, project) => routeList(project, {}),
  },
  {
    uri: 'krate://content',
    name: 'content',
    description: 'The collections, with their fields and files',
    mimeType: JSON_TYPE,
    read: (_variables, project) => collections(project, true),
  },
  {
    uri: 'krate://config',
    name: 'config',
    description: 'The config, read without running it and without secrets',
    mimeType: JSON_TYPE,
    read: (_variables, project) => configResource(project),
  },
  {
    uri: 'krate://manifest',
    name: 'manifest',
    description: 'The manifest of the last build',
    mimeType: JSON_TYPE,
    read: (_variables, project) => manifestResource(project),
  },
  {
    uri: 'krate://graph',
    name: 'graph',
    description: 'The files that each route uses, and the pages that use each file',
    mimeType: JSON_TYPE,
    read: (_variables, project) => graphResource(project),
  },
  {
    uri: 'krate://page/{+route}',
    name: 'page',
    description: "A page's source, tree and built HTML",
    mimeType: JSON_TYPE,
    read: ({ route = '' }, project) => pageDetail(project, { route: `/${route}`, format: 'all' }),
    complete: { route: completeRoutes },
  },
  {
    uri: 'krate://docs/{+slug}',
    name: 'docs',
    description: "A page of Krate's documentation",
    mimeType: 'text/markdown',
    read: async ({ slug = '' }, project) => (await project.docs.page(slug)).body,
    complete: { slug: (project) => project.docs.slugs() },
  },
];
