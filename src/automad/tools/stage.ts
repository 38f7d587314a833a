import * as z from 'zod';
import type { Action, ActionGroup } from '../../actions/declare.js';
import type { AutomadSite } from '../steps/site.js';
import { readAction, writeAction } from './declare.js';
import { paging } from './paging-arguments.js';

const MOST_CALLS = 500;

export const stage = z.string().describe('Name of a stage');

const release = (): Promise<typeof import('../features/stages/release.js')> =>
  import('../features/stages/release.js');

export const stageTool: ActionGroup<AutomadSite> = {
  name: 'automad_stage',
  title: 'Release or discard a stage',
  description: 'Ends a stage: the writes that were made with `stage`, out of sight.',
  actions: [
    readAction({
      name: 'list',
      description: 'Lists the open stages, or what one changes and its conflicts.',
      input: { stage: stage.optional(), offset: paging.offset },
      run: async (args, site) => (await release()).listStages(args, site),
    }),
    writeAction({
      name: 'release',
      effect: 'destructive',
      description: 'Puts it on the site as one change, merged with what others have edited since.',
      input: {
        stage: stage.optional(),
        prefer: z
          .enum(['stage', 'site'])
          .optional()
          .describe('After a CONFLICT: whose version wins where both changed'),
      },
      plan: async (args, site, planning) => (await release()).planRelease(args, site, planning),
    }),
    writeAction({
      name: 'discard',
      effect: 'edit',
      description: 'Drops it for good. The site stays as it is.',
      input: { stage },
      plan: async (args, site) => (await release()).planStageDiscard(args, site),
    }),
  ],
};

export const batchAction: Action<AutomadSite> = writeAction({
  name: 'batch',
  effect: 'edit',
  description: 'Runs any writes in order as one change: all or none, one confirmation, one undo.',
  input: {
    calls: z
      .array(z.record(z.string(), z.unknown()))
      .min(1)
      .max(MOST_CALLS)
      .describe(
        'Such as [{"action":"pages.create","target_url":"/","title":"Shop"}]. Each sees the result of those before it',
      ),
  },
  plan: async ({ calls }, site, planning) =>
    (await import('../features/stages/batch.js')).planBatch(calls, site, planning),
});
