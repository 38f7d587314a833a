import * as z from 'zod';
import type { Action } from '../../actions/declare.js';
import type { AutomadSite } from '../steps/site.js';
import { readAction } from './declare.js';
import { version } from './page-rendering.js';
import { paging } from './paging-arguments.js';

export const checkActions: Action<AutomadSite>[] = [
  readAction({
    name: 'check',
    description: 'Errors, broken links, accessibility, SEO; each finding has the calls that fix it',
    input: {
      url: z.string().optional().describe('Only this page'),
      version: version.describe('Default published'),
      browser: z.boolean().optional().describe('false skips axe-core, which takes seconds'),
      ...paging,
    },
    run: async (args, site, call) =>
      (await import('../features/check/check-site.js')).checkSite(args, site, call),
  }),
];
