import * as z from 'zod';
import type { Action } from '../../actions/declare.js';
import { ToolError } from '../../common/errors.js';
import { sha256 } from '../../common/hash.js';
import type { ProjectChanges } from '../project/changes.js';
import type { KrateProject } from '../project/project.js';
import { findRoute } from '../project/routes.js';
import { repeatedAttributes } from '../search/tags.js';
import { writeAction } from './declare.js';
import { type FileFacts, type FilePlan, filePlan } from './replies.js';
import {
  chooseMode,
  editArguments,
  type Editing,
  existingFile,
  existingTarget,
  hashArgument,
  newTarget,
  openPage,
  pageArguments,
  refuseChangedFile,
  replaced,
} from './targets.js';

export const TARGET = 'A path such as src/styles/main.css, or a route such as /about';

/** Krate's own server calls the target `route`, whatever it is. */
export function targetOf({ path, route }: { path?: string; route?: string }): string {
  if (path && route && path !== route) throw new ToolError('VALIDATION', 'Give one of path and route.');
  if (path ?? route) return (path ?? route)!;
  throw new ToolError('VALIDATION', `path is required (${TARGET}).`);
}

/** The file that a target names, which an earlier edit of the same change may have made. */
export async function plannedFile(
  changes: ProjectChanges,
  given: string,
  mayBeNew: boolean,
): Promise<string> {
  const { project } = changes.before;
  const isNewPage = given.startsWith('/') && !(await findRoute(project, given));
  if (isNewPage && mayBeNew) return newTarget(project, given);
  const made = isNewPage ? (await changes.after()).addresses().byAddress.get(given) : undefined;
  const path = made ?? (await existingTarget(project, given, 'write'));
  if (changes.current(path)) return path;
  return mayBeNew
    ? newTarget(project, given.startsWith('/') ? path : given)
    : existingFile(project, path, 'write');
}

export interface EditFacts extends FileFacts {
  replacements?: number;
}

/** Adds an edit by find and replace, or by whole new content, to a change. */
export async function planEdit(
  changes: ProjectChanges,
  given: string,
  args: Editing & { expectedSha256?: string },
): Promise<EditFacts> {
  const whole = chooseMode({}, args) === 'content';
  const path = await plannedFile(changes, given, whole);
  refuseChangedFile(path, changes.before.project.workspace.readIfThere(path), args.expectedSha256);
  const before = changes.text(path);
  if (before === undefined && !whole)
    throw new ToolError('NOT_FOUND', `An earlier edit has removed ${path}.`);
  const { text, count } = whole ? { text: args.content!, count: undefined } : replaced(before!, path, args);
  await changes.write(path, text);
  return { path, replacements: count };
}

function editPlan(changes: ProjectChanges, facts: EditFacts): FilePlan<EditFacts> {
  return filePlan(changes, `${changes.before.has(facts.path) ? 'Update' : 'Create'} ${facts.path}`, facts);
}

/** The hash that lets the next edit of the same file be guarded without another read. */
function withHash(
  plan: FilePlan<EditFacts>,
  changes: ProjectChanges,
): FilePlan<EditFacts, { sha256: string }> {
  const hash = sha256(changes.current(plan.target)!);
  return { ...plan, reply: async (done, call) => ({ ...(await plan.reply(done, call)), sha256: hash }) };
}

export const editFileTool: Action<KrateProject> = writeAction({
  name: 'edit_file',
  description:
    'Edit any text file by find and replace, or give whole new content, which may create it. Code must still parse.',
  effect: 'edit',
  input: {
    path: z.string().optional().describe(TARGET),
    route: z.string().optional().describe('Same as path'),
    ...editArguments,
    expectedSha256: hashArgument,
  },
  plan: async (args, _project, { changes }) =>
    withHash(editPlan(changes, await planEdit(changes, targetOf(args), args)), changes),
});

export const editPageTool = writeAction({
  name: 'edit_page',
  description: 'The older name of edit_file. Use either.',
  effect: 'edit',
  input: { route: z.string().describe('A route or a path'), ...editArguments },
  plan: async (args, _project, { changes }) => editPlan(changes, await planEdit(changes, args.route, args)),
});

/** A browser takes the first of two attributes of one name, so the new one would do nothing. */
function refuseSecondAttribute(path: string, before: string, after: string): void {
  const repeated = repeatedAttributes(path, after);
  const known = new Set(repeated.length > 0 ? repeatedAttributes(path, before) : []);
  const name = repeated.find((one) => !known.has(one));
  if (name)
    throw new ToolError(
      'CONFLICT',
      `The element would have ${name} twice. To change it, end the selector with > JSXAttr[name="${name}"] and use op replace.`,
    );
}

export const editAstTool = writeAction({
  name: 'edit_ast',
  title: 'Edit a syntax tree',
  description:
    'Change one node of a script, such as an element or an attribute, when its text is not unique. Types, comments and formatting stay.',
  effect: 'edit',
  input: {
    ...pageArguments,
    selector: z
      .string()
      .max(1000)
      .optional()
      .describe(
        'The node: CSS over tags and kinds, as in a[href="/x"] or h1 > JSXText, or a path from read_page',
      ),
    ast: z
      .preprocess((ast) => (typeof ast === 'object' ? JSON.stringify(ast) : ast), z.string())
      .optional()
      .describe('The new node, as JSON or as code. Without selector, the whole tree'),
    op: z
      .enum(['replace', 'before', 'after', 'append', 'remove'])
      .optional()
      .describe('Default replace. append adds a last child or attribute'),
    expectedSha256: hashArgument,
  },
  async plan({ selector, ast, op = 'replace', ...args }, project, { changes }): Promise<FilePlan> {
    const { source, text, bytes } = await openPage(project, args, 'write');
    refuseChangedFile(source, bytes, args.expectedSha256);
    if (!selector && op !== 'replace')
      throw new ToolError('VALIDATION', `${op} needs a selector that finds the node.`);
    if (ast === undefined && op !== 'remove')
      throw new ToolError('VALIDATION', 'ast is required (the new node, as JSON or as code).');
    const [{ applyAst }, { applyNode }] = await Promise.all([
      import('../source/ast/ast.js'),
      import('../source/ast/nodes.js'),
    ]);
    const edited = await (selector
      ? applyNode(source, text, { selector, op, given: ast ?? '' })
      : applyAst(source, text, ast!));
    refuseSecondAttribute(source, text, edited);
    await changes.write(source, edited);
    return filePlan(changes, `Update ${source}`, { path: source });
  },
});
