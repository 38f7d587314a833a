import { posix } from 'node:path';
import type { Blobs } from '../../changes/blobs.js';
import type { FileStep } from '../../changes/file-steps.js';
import type { Plan } from '../../changes/plan.js';
import { firstFew } from '../../common/paging.js';
import { passParseGate } from '../../workspace/parse-gate.js';
import { checkSyntax } from '../../workspace/syntax-checks.js';
import type { KrateConfig } from '../config/config.js';
import { collectionsOf, ENTRY_FILE } from '../content/collections.js';
import { entryWarnings, passEntryGate } from '../content/entry-gate.js';
import type { KrateProject } from '../project/project.js';
import { routeOf } from '../project/routes.js';
import { hasDefaultExport, parseIfValid, SCRIPT_FILE } from '../source/syntax.js';
import { type WrittenFile, writtenFiles } from './written-files.js';

/**
 * What the gates refuse. `no-new-faults` lets a broken file be repaired step by step. `valid-entries` also
 * refuses the schema violations that an entry had before. `warn-only` refuses nothing.
 */
export type Strictness = 'no-new-faults' | 'valid-entries' | 'warn-only';

interface Judging {
  project: KrateProject;
  /** Undefined while the config is broken, when no file has a known place. */
  config?: KrateConfig;
  strictness: Strictness;
  /** The file that the caller asked for, by the name that was used. */
  target: string;
}

/** Returns warnings, or throws to refuse the whole change. */
type Gate = (file: WrittenFile, judging: Judging) => string[] | Promise<string[]>;

/** A file's path below `dir`, if it lies there. Steps name real files, while `dir` or the target may be a link. */
function placeIn(dir: string, path: string, { project: { workspace }, target }: Judging): string | undefined {
  const realName = (name: string): string | undefined =>
    workspace.permits(name, 'read') ? workspace.realName(workspace.locate(name, 'read').real) : undefined;
  const names = realName(target) === path ? [target, path] : [path];
  for (const folder of [dir, realName(dir) ?? dir]) {
    const prefix = folder === '.' ? '' : `${folder}/`;
    const name = names.find((candidate) => candidate.startsWith(prefix));
    if (name) return posix.join(dir, name.slice(prefix.length));
  }
  return undefined;
}

const parseGate: Gate = async ({ path, text, former }, { strictness }) => {
  if (strictness === 'warn-only') {
    const [problem] = await checkSyntax(path, text);
    return problem
      ? [`The file does not parse. ${path}:${problem.line}:${problem.column}: ${problem.message}`]
      : [];
  }
  // A new extension is a new language, which only a file that was broken in its old one may fail.
  const moved = former && former.path !== path;
  const startsAnew = moved && (await checkSyntax(former.path, former.text)).length === 0;
  const warning = await passParseGate(path, startsAnew ? undefined : former?.text, text);
  return warning ? [warning] : [];
};

const entryGate: Gate = ({ path, text, former }, judging) => {
  const { project, config, strictness, target } = judging;
  if (!config || !ENTRY_FILE.test(path)) return [];
  return collectionsOf(project.workspace, config).flatMap(({ dir, ...collection }) => {
    const place = dir && placeIn(dir, path, judging);
    if (!place) return [];
    const wasEntry = former && ENTRY_FILE.test(former.path) && placeIn(dir, former.path, judging);
    if (strictness !== 'warn-only')
      passEntryGate(collection, wasEntry ? former.text : undefined, text, strictness === 'no-new-faults');
    return entryWarnings(collection, text).map((fault) => (place === target ? fault : `${place}: ${fault}`));
  });
};

/** Bare markup or a word parses as a script, so the parse gate lets it by. */
const pageGate: Gate = async ({ path, text }, judging) => {
  const { config } = judging;
  const place = config && SCRIPT_FILE.test(path) && placeIn(config.pagesDir, path, judging);
  const route = place && routeOf(place, config);
  const script = route && (await parseIfValid(path, text));
  if (!script || hasDefaultExport(script)) return [];
  return [`${place} is the page ${route}, but has no "export default" component to show.`];
};

/** The plan, with the gates' warnings in its dry run and its reply. Throws when a gate refuses a file. */
export async function throughGates(
  plan: Plan,
  project: KrateProject,
  blobs: Blobs,
  strictness: Strictness,
): Promise<Plan> {
  if (!('steps' in plan)) return plan;
  const judging = { project, config: await project.configIfValid(), strictness, target: plan.target };
  const steps = plan.steps.filter((step): step is FileStep => step.kind === 'file');
  const found: string[] = [];
  for (const file of writtenFiles(steps, blobs)) {
    for (const gate of [parseGate, entryGate, pageGate]) found.push(...(await gate(file, judging)));
  }
  if (found.length === 0) return plan;

  const warned = (reply: { warnings?: string[] } = {}): { warnings?: string[] } => {
    const own = reply.warnings ?? [];
    return { ...reply, warnings: firstFew([...new Set([...own, ...found])]) };
  };
  const preview = warned(plan.preview);
  return 'replyPerStep' in plan
    ? { ...plan, preview, replyPerStep: async (results) => warned(await plan.replyPerStep(results)) }
    : { ...plan, preview, reply: async (done, call) => warned(await plan.reply(done, call)) };
}
