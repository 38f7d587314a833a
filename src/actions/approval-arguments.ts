import * as z from 'zod';
import type { Action, Toolkit } from './declare.js';

export type Approach<Site> = Pick<Toolkit<Site>, 'approval' | 'stage'>;

const CONFIRM = {
  dry_run: z.boolean().optional().describe('Only show the diff'),
  confirm_token: z
    .string()
    .optional()
    .describe('From a pending reply. Once the person agrees, repeat that call with it'),
};

const APPLY = {
  apply: z.boolean().optional().describe('Write the change. Default false: only show the diff'),
};

/** The arguments that the service adds to an action's own. */
export function commonArguments<Site>(
  { approval, stage }: Approach<Site>,
  action: Action<Site>,
): z.ZodRawShape {
  const isStageable = stage && !('stage' in action.input);
  return { ...(isStageable && { stage }), ...approvalArguments(approval, action) };
}

function approvalArguments<Site>(approval: Toolkit<Site>['approval'], action: Action<Site>): z.ZodRawShape {
  if (action.effect === 'read') return {};
  if (approval === 'confirm') return CONFIRM;
  return action.effect === 'build' ? {} : APPLY;
}
