import * as z from 'zod';
import { type Action, textOrEmpty } from '../../actions/declare.js';
import { findInSite } from '../features/search/find-in-site.js';
import { planReplace } from '../features/search/replace-in-site.js';
import { PLACES } from '../features/search/search-scope.js';
import type { AutomadSite } from '../steps/site.js';
import { writeAction } from './declare.js';
import { paging } from './paging-arguments.js';

const LONGEST_QUERY = 1000;

const options = {
  query: z.string().max(LONGEST_QUERY).describe('Text to find'),
  in: z
    .enum(PLACES)
    .optional()
    .describe('links: targets and files; all: settings too. Default text, or all for an address'),
  is_regex: z.boolean().optional().describe('JavaScript regex; $1 in replace'),
  is_case_sensitive: z.boolean().optional().describe('Default false'),
  publish: z.boolean().optional().describe('false saves drafts'),
};
const replace = textOrEmpty().describe('Replaces every match');

export const searchActions: Action<AutomadSite>[] = [
  writeAction({
    name: 'search',
    effect: 'destructive',
    description: 'Pages, shared data and components',
    input: { ...options, replace: replace.optional(), ...paging },
    withoutArgument: { name: 'replace', others: ['publish'], run: findInSite },
    plan: planReplace,
  }),
  writeAction({
    name: 'replace',
    effect: 'destructive',
    description: 'Every match of a search, as one change',
    input: { ...options, replace },
    plan: planReplace,
  }),
];
