import { statSync } from 'node:fs';
import { join, posix } from 'node:path';
import { collectionsOf } from '../content/collections.js';
import type { KrateProject } from './project.js';
import { Dependencies } from './dependencies.js';
import { ERROR_PAGE, MIDDLEWARE_FILES } from './places.js';
import type { Route } from './routes.js';

/** Every build rewrites these, and with them the time of their folder. */
const WRITTEN_BY_BUILD = /^(\.|src|src\/krate-(env|content)\.d\.ts)$/;

export interface BuiltHtml {
  path: string;
  html: string;
  /** A file or folder of the page that changed after the HTML was written. */
  olderThan?: string;
}

/** When a file last changed, in milliseconds, or 0 when it is not there. */
export function modified(project: KrateProject, path: string): number {
  return statSync(join(project.workspace.root, path), { throwIfNoEntry: false })?.mtimeMs ?? 0;
}

/** What the last build made of a route, if anything. */
export async function builtHtml(
  project: KrateProject,
  { route, source }: Route,
): Promise<BuiltHtml | undefined> {
  const config = await project.config();
  const names = [`${route}/index.html`, ...(source && ERROR_PAGE.test(source) ? [`${route}.html`] : [])];
  const path = names.map((name) => posix.join(config.outDir, name)).find((name) => project.hasFile(name));
  if (!path) return undefined;
  const dependencies = new Dependencies(await project.sources());
  const files = source ? [source, ...dependencies.of(source)] : [];
  const time = modified(project, path);
  const olderThan = [...files, ...config.sources, ...dependencies.contentOf(files)].find(
    (input) => modified(project, input) > time,
  );
  return { path, html: project.masking().text(project.workspace.read(path).toString()), olderThan };
}

/** Why the last build does not show the project as it is now, or undefined when it does. */
export async function whyBuildIsStale(project: KrateProject): Promise<string | undefined> {
  const { workspace } = project;
  const [config, manifest] = await Promise.all([project.config(), project.manifest()]);
  if (!manifest) return 'the project has not been built';
  if (manifest.time <= project.compiler.failedAt) return 'the last build failed';
  const content = collectionsOf(workspace, config).flatMap(({ dir }) => dir ?? []);
  const folders = ['src', 'icons', config.pagesDir, config.publicDir, ...content].filter(
    (dir, index, all) =>
      workspace.permits(dir, 'read') &&
      !all.slice(0, index).some((outer) => `${dir}/`.startsWith(`${outer}/`)),
  );
  const skip = new Set(['node_modules', '.krate', `/${config.outDir}`]);
  const files = folders.flatMap((dir) => workspace.list({ dir, skip }).map(({ path }) => path));
  // A folder's time is the only trace of a file that was deleted or moved.
  const parents = new Set([...folders, ...files.map((path) => posix.dirname(path))]);
  const newer = [...config.sources, ...MIDDLEWARE_FILES, ...files, ...parents].find(
    (path) => !WRITTEN_BY_BUILD.test(path) && modified(project, path) > manifest.time,
  );
  return newer && `${newer} changed after the last build`;
}
