import * as z from 'zod';
import type { Action } from '../../actions/declare.js';
import { planRenameTag } from '../features/tags/rename-tag.js';
import type { AutomadSite } from '../steps/site.js';
import { writeAction } from './declare.js';

const LONGEST_TAG = 200;

export const renameTagAction: Action<AutomadSite> = writeAction({
  name: 'rename_tag',
  effect: 'destructive',
  description: 'Renames a tag on pages and in page lists. url:"/de" translates it.',
  input: {
    tag: z.string().describe('Old tag'),
    new_name: z.string().max(LONGEST_TAG).describe('An existing tag merges'),
    url: z.string().optional().describe('Only this page and those below it'),
    publish: z.boolean().optional().describe('false saves drafts'),
  },
  plan: planRenameTag,
});
