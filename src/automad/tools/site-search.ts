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
  is_regex: z.boolean().optional().describe('query is a JavaScript regex; $1 works in replace'),
  is_case_sensitive: z.boolean().optional().describe('Default false'),
  publish: z.boolean().optional().describe('false saves drafts'),
};

export const searchActions: Action<AutomadSite>[] = [
  writeAction({
    name: 'search',
    effect: 'destructive',
    description: 'Finds where a text or a link occurs in pages, shared data and components.',
    // Here "" is no value: a client that fills in arguments would turn a search into a deletion.
    input: { ...options, replace: z.string().optional().describe('Replaces every match'), ...paging },
    withoutArgument: { name: 'replace', others: ['publish'], run: findInSite },
    plan: planReplace,
  }),
  writeAction({
    name: 'replace',
    effect: 'destructive',
    description: 'Use it when a name, number or link changes everywhere. Try site.search first.',
    input: { ...options, replace: textOrEmpty().describe('Replaces every match; "" deletes it') },
    plan: planReplace,
  }),
];
