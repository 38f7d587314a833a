import type * as z from 'zod';
import { type Action, declarersFor, type WriteAction } from '../../actions/declare.js';
import type { KrateProject } from '../project/project.js';
import { type Strictness, throughGates } from './write-gates.js';

const declarers = declarersFor<KrateProject>();

export const { readAction } = declarers;

/** Declares a write. Every file that its plan writes passes the gates, so no tool has to call them. */
export function writeAction<Input extends z.ZodRawShape>({
  gates = 'no-new-faults',
  ...action
}: WriteAction<KrateProject, Input> & { gates?: Strictness }): Action<KrateProject> {
  return declarers.writeAction<Input>({
    ...action,
    plan: async (args, project, planning) =>
      throughGates(await action.plan(args, project, planning), project, planning.blobs, gates),
  });
}
