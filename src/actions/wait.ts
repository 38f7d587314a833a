import type * as z from 'zod';
import type { WaitAction } from './declare.js';

/** `id` is the schema of `change_id`, which the actions of one tool must share. */
export function waitAction(id: z.ZodString): WaitAction {
  return {
    name: 'wait',
    effect: 'read',
    description: 'Gets the reply of a call that answered "running".',
    input: { change_id: id },
    waits: true,
  };
}
