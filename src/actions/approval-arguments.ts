import * as z from 'zod';
import type { Action, Toolkit } from './declare.js';

const CONFIRM = {
  dry_run: z.boolean().optional().describe('Writes: only show the diff'),
  confirm_token: z.string().optional().describe('From a pending reply; repeat that call with it'),
};

const APPLY = {
  apply: z.boolean().optional().describe('Write the change. Default false: only show the diff'),
};

/** The arguments that the write path adds to an action's own. */
export function approvalArguments<Site>(
  approval: Toolkit<Site>['approval'],
  action: Action<Site>,
): z.ZodRawShape {
  if (action.effect === 'read') return {};
  if (approval === 'confirm') return CONFIRM;
  return action.effect === 'build' ? {} : APPLY;
}
