import type * as z from 'zod';
import { type Action, type Args, declarersFor, type WriteAction } from '../../actions/declare.js';
import type { AtomicPlan, Planning } from '../../changes/plan.js';
import type { Strictness } from '../gates/files.js';
import { throughGates } from '../gates/gates.js';
import { ProjectChanges } from '../project/changes.js';
import type { KrateProject } from '../project/project.js';

const declarers = declarersFor<KrateProject>();

/** A task rewrites generated output, and no source. */
export const { readAction, writeAction: taskAction } = declarers;

interface FileAction<Input extends z.ZodRawShape> extends Omit<WriteAction<KrateProject, Input>, 'plan'> {
  gates?: Strictness;
  plan(
    args: Args<Input>,
    project: KrateProject,
    planning: Planning & { changes: ProjectChanges },
  ): Promise<AtomicPlan>;
}

/** Declares a write. Every file that its plan writes passes the gates, so no tool has to call them. */
export function writeAction<Input extends z.ZodRawShape>({
  gates = 'no-new-faults',
  ...action
}: FileAction<Input>): Action<KrateProject> {
  return declarers.writeAction<Input>({
    ...action,
    async plan(args, project, planning) {
      const changes = new ProjectChanges(await project.sources(), planning.blobs);
      const plan = await action.plan(args, project, { ...planning, changes });
      return throughGates(plan, changes.before, planning.blobs, gates);
    },
  });
}
