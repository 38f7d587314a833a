import type { FileChanges } from '../../changes/file-steps.js';
import { passEntryGateAt } from '../content/entry-gate.js';
import type { KrateProject } from '../project.js';
import { routeOf } from '../project/routes.js';
import { SCRIPT_FILE } from '../source/syntax.js';

const DEFAULT_EXPORT = /\bexport\s+default\b|\bas\s+default\b|[{,]\s*default\s*[,}]/;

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
