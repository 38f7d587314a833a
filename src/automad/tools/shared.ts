import * as z from 'zod';
import type { ActionGroup } from '../../actions/declare.js';
import { listComponents, planDeleteComponent, planSetComponent } from '../features/shared/components.js';
import {
  getShared,
  planDiscardShared,
  planPublishShared,
  planSetShared,
} from '../features/shared/shared-data.js';
import type { AutomadSite } from '../steps/site.js';
import { readAction, writeAction } from './declare.js';
import { field, publish } from './page-arguments.js';
import { paging } from './paging-arguments.js';

const format = z
  .enum(['markdown', 'blocks'])
  .optional()
  .describe('Default markdown. blocks shows block ids; html renders a page');
const part = z.enum(['shared', 'components']).optional().describe('Default: the one with a draft');
const name = z.string().describe('Component name or id');

export const sharedTool: ActionGroup<AutomadSite> = {
  name: 'automad_shared',
  title: 'Change site-wide content',
  description:
    'Changes what all pages share: fields such as the name, logo and footer, and reusable components.',
  actions: [
    readAction({
      name: 'get',
      description: 'Reads site-wide fields, such as the name, logo and footer.',
      input: { format, field, offset: paging.offset },
      run: getShared,
    }),
    writeAction({
      name: 'set',
      effect: 'edit',
      description: 'Replaces the fields that you send, and keeps the others.',
      input: { fields: z.record(z.string(), z.unknown()).describe('Name to value; "" clears'), publish },
      plan: planSetShared,
    }),
    writeAction({
      name: 'publish',
      effect: 'edit',
      description: 'Shows a waiting draft to visitors.',
      input: { part },
      plan: planPublishShared,
    }),
    writeAction({
      name: 'discard_draft',
      effect: 'destructive',
      description: 'Drops the draft, and keeps the published version.',
      input: { part },
      plan: planDiscardShared,
    }),
    readAction({
      name: 'components',
      description: 'Reads the reusable components, with their ids.',
      input: { name: name.optional(), format, offset: paging.offset },
      run: listComponents,
    }),
    writeAction({
      name: 'set_component',
      effect: 'edit',
      description: 'Creates or changes content that several pages show.',
      input: {
        name,
        content: z
          .preprocess((value) => (typeof value === 'object' ? JSON.stringify(value) : value), z.string())
          .optional()
          .describe('Markdown with block markers, or {blocks} JSON'),
        new_name: z.string().optional().describe('Renames it'),
        publish,
      },
      plan: planSetComponent,
    }),
    writeAction({
      name: 'delete_component',
      effect: 'destructive',
      description: 'Deletes one, and says first which pages use it.',
      input: { name, publish },
      plan: planDeleteComponent,
    }),
  ],
};
