import * as z from 'zod';
import { FileChanges } from '../../changes/file-steps.js';
import { decodeText } from '../../workspace/text-file.js';
import type { KrateProject } from '../project/project.js';
import { writeAction } from './declare.js';
import { findRoute } from '../project/routes.js';
import { type FileFacts, type FilePlan, filePlan } from './replies.js';
import {
  chooseMode,
  editArguments,
  existingFile,
  existingTarget,
  newTarget,
  openPage,
  pageArguments,
  replaced,
} from './targets.js';

/** Whole new content may create its file. */
async function pathToReplace(project: KrateProject, given: string): Promise<string> {
  const isNewPage = given.startsWith('/') && !(await findRoute(project, given));
  const path = isNewPage ? given : await existingTarget(project, given, 'write');
  return isNewPage || !project.workspace.kindOf(path) ? newTarget(project, path) : path;
}

export interface EditFacts extends FileFacts {
  replacements?: number;
}

export const editPageTool = writeAction({
  name: 'edit_page',
  description:
    'Edit any text file, named in route, by find and replace or with whole new content (which may create it). Code must still parse.',
  effect: 'edit',
  input: {
    route: z.string().describe('A route such as /about, or a path such as src/styles/main.css'),
    ...editArguments,
  },
  async plan(args, project, { blobs }): Promise<FilePlan<EditFacts>> {
    const { workspace } = project;
    const whole = chooseMode({}, args) === 'content';
    const path = await (whole
      ? pathToReplace(project, args.route)
      : existingFile(project, args.route, 'write'));
    const bytes = workspace.readIfThere(path);
    const before = bytes && decodeText(bytes, path);
    const { text, count } = whole ? { text: args.content!, count: undefined } : replaced(before!, path, args);
    const changes = new FileChanges(workspace, blobs);
    await changes.write(path, text);
    return filePlan(changes, `${bytes ? 'Update' : 'Create'} ${path}`, { path, replacements: count });
  },
});

export const editAstTool = writeAction({
  name: 'edit_ast',
  description:
    'Edit a script by sending back its tree from read_page. Only changed nodes are reprinted; types and comments stay. {"kind":"Source","text":…} inserts any code.',
  effect: 'edit',
  input: {
    ast: z
      .preprocess((ast) => (typeof ast === 'object' ? JSON.stringify(ast) : ast), z.string())
      .describe('The whole edited tree, as JSON'),
    ...pageArguments,
  },
  async plan(args, project, { blobs }): Promise<FilePlan> {
    const { source, text } = await openPage(project, args, 'write');
    const { applyAst } = await import('../source/ast/ast.js');
    const changes = new FileChanges(project.workspace, blobs);
    await changes.write(source, await applyAst(source, text, args.ast));
    return filePlan(changes, `Update ${source}`, { path: source });
  },
});
