import * as z from 'zod';
import { type Action, textOrEmpty } from '../../actions/declare.js';
import { findInSite } from '../features/search/find-in-site.js';
import { planReplace } from '../features/search/replace-in-site.js';
import type { AutomadSite } from '../steps/site.js';
import { writeAction } from './declare.js';
import { paging } from './paging-arguments.js';

const LONGEST_QUERY = 1000;

export const searchActions: Action<AutomadSite>[] = [
  writeAction({
    name: 'search',
    effect: 'destructive',
    description: 'Visible text of pages, shared data and components',
    input: {
      query: z.string().max(LONGEST_QUERY).describe('Text to find'),
      replace: textOrEmpty().optional().describe('Replaces every match; omit to only search'),
      is_regex: z.boolean().optional().describe('JavaScript regex; $1 in replace'),
      is_case_sensitive: z.boolean().optional().describe('Default false'),
      publish: z.boolean().optional().describe('false saves drafts'),
      ...paging,
    },
    withoutArgument: { name: 'replace', run: findInSite },
    plan: planReplace,
  }),
];
