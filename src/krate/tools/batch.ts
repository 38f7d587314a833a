import * as z from 'zod';
import { textOrEmpty } from '../../actions/declare.js';
import { ToolError } from '../../common/errors.js';
import { firstFew } from '../../common/paging.js';
import type { ProjectChanges } from '../project/changes.js';
import { followConfig } from '../refactor/follow-config.js';
import { followImports } from '../refactor/follow-imports.js';
import { writeAction } from './declare.js';
import { plannedFile, planEdit, targetOf } from './edit.js';
import { fileDestination } from './move.js';
import { type FilePlan, filePlan } from './replies.js';
import { refuseChangedFile } from './targets.js';

const MOST_EDITS = 1000;

const editSchema = z.object({
  op: z.enum(['create', 'replace', 'delete', 'move']).optional().describe('Default replace'),
  path: z.string().optional().describe('A path or a /route'),
  content: textOrEmpty().optional().describe('The whole file'),
  find: z.string().optional().describe('As in edit_file'),
  replace: textOrEmpty().optional().describe('As in edit_file'),
  replaceAll: z.boolean().optional().describe('As in edit_file'),
  expectedSha256: z.string().optional().describe('As in edit_file'),
  to: z.string().optional().describe('For move'),
  // Krate's own server takes these three too.
  route: z.string().optional().meta({ unlisted: true }),
  moveTo: z.string().optional().meta({ unlisted: true }),
  delete: z.boolean().optional().meta({ unlisted: true }),
});

async function addEdit(changes: ProjectChanges, edit: z.output<typeof editSchema>): Promise<void> {
  const [given, to] = [targetOf(edit), edit.to ?? edit.moveTo];
  const op = edit.delete ? 'delete' : to && edit.op !== 'delete' ? 'move' : edit.op;
  if (op === 'create' && changes.current(await plannedFile(changes, given, true)))
    throw new ToolError('CONFLICT', `${given} exists already. Edit it, or choose another name.`);
  if (op !== 'delete' && op !== 'move') {
    await planEdit(changes, given, edit);
    return;
  }

  const path = await plannedFile(changes, given, false);
  refuseChangedFile(path, changes.before.project.workspace.readIfThere(path), edit.expectedSha256);
  if (op === 'delete' && edit.find)
    throw new ToolError(
      'VALIDATION',
      `op delete would remove all of ${path}. To remove only the text of find, use op replace with replace "".`,
    );
  if (op === 'delete') return changes.remove(path);
  if (!to) throw new ToolError('VALIDATION', 'A move needs to.');
  const destination = await fileDestination(changes.before, path, to);
  changes.move(path, destination);
  if (edit.content || edit.find) await planEdit(changes, destination, { ...edit, expectedSha256: undefined });
}

export interface BatchFacts {
  files?: string[];
  updatedImports?: string[];
}

export const batchEditTool = writeAction({
  name: 'batch_edit',
  description:
    'Create, edit, move and delete several files as one change with one undo. Edits run in order; all are written, or none. Imports follow a move.',
  effect: 'destructive',
  input: { edits: z.array(editSchema).min(1).max(MOST_EDITS).describe('In order') },
  async plan({ edits }, _project, { changes, signal }): Promise<FilePlan<BatchFacts>> {
    for (const [index, edit] of edits.entries()) {
      signal.throwIfAborted();
      await addEdit(changes, edit).catch((error: unknown) => {
        if (error instanceof ToolError) error.message = `edits[${index}]: ${error.message}`;
        throw error;
      });
    }
    const files = changes.steps.map(({ path }) => path);
    const hasMoves = changes.moves().size > 0;
    if (hasMoves) await followConfig(changes);
    const updatedImports = firstFew(hasMoves ? await followImports(changes) : []);
    const summary = files.length === 1 ? `Change ${files[0]}` : `Change ${files.length} files`;
    return filePlan(changes, summary, { files: firstFew(files), updatedImports });
  },
});
