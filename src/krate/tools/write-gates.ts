import type { FileChanges } from '../../changes/file-steps.js';
import { collectionsOf, ENTRY_FILE } from '../content/collections.js';
import { passEntryGate } from '../content/entry-gate.js';
import type { KrateProject } from '../project/project.js';
import { routeOf } from '../project/routes.js';
import { SCRIPT_FILE } from '../source/syntax.js';

const DEFAULT_EXPORT = /\bexport\s+default\b|\bas\s+default\b|[{,]\s*default\s*[,}]/;

/** The gate for tools that write any file: it applies when the path lies in a collection. */
async function passEntryGateAt(
  project: KrateProject,
  changes: FileChanges,
  path: string,
  before: string | undefined,
  after: string,
): Promise<void> {
  const config = ENTRY_FILE.test(path) ? await project.configIfValid() : undefined;
  if (!config) return;
  const { workspace } = project;
  const { path: name } = workspace.locate(path, 'write');
  const collection = collectionsOf(workspace, config).find(({ dir }) => dir && name.startsWith(`${dir}/`));
  if (collection) passEntryGate(changes, collection, before, after, true);
}

/** What a file's place asks of it beyond its syntax: an entry has a schema, and a page exports its component. */
export async function passPlaceGates(
  project: KrateProject,
  changes: FileChanges,
  path: string,
  before: string | undefined,
  after: string,
): Promise<void> {
  await passEntryGateAt(project, changes, path, before, after);
  // Bare markup or a word parses as a script, so the parse gate lets it by.
  const config = SCRIPT_FILE.test(path) && !DEFAULT_EXPORT.test(after) && (await project.configIfValid());
  const route = config && routeOf(path, config);
  if (route)
    changes.warnings.push(`${path} is the page ${route}, but has no "export default" component to show.`);
}
