import * as z from 'zod';
import { type Action, textOrEmpty } from '../../actions/declare.js';
import { planEdit } from '../features/pages/edit-page.js';
import type { AutomadSite } from '../steps/site.js';
import { writeAction } from './declare.js';
import { expected_revision, field, publish, url } from './page-arguments.js';

const text = (description: string): z.ZodOptional<z.ZodString> => z.string().optional().describe(description);

export const editActions: Action<AutomadSite>[] = [
  writeAction({
    name: 'edit',
    effect: 'edit',
    description:
      'Use it for small changes: fix words with find and replace, add text, or change or move one block.',
    input: {
      url,
      field,
      find: text('Exact text or Markdown, occurring once'),
      replace: textOrEmpty().optional().describe('Markdown for find, or for all of block_id; "" deletes'),
      replace_all: z.boolean().optional().describe('Replace every match of find'),
      append: text('Markdown to add at the end, or after block_id'),
      prepend: text('Markdown to add at the start, or before block_id'),
      block_id: text("A block's id, or text that only it has"),
      set: z
        .record(z.string(), z.unknown())
        .optional()
        .describe('Keys of block_id to change, e.g. {"alt":"A cat"}'),
      move_after: text('Moves block_id after this block'),
      move_before: text('Moves block_id before this block'),
      publish,
      expected_revision,
    },
    plan: planEdit,
  }),
];
