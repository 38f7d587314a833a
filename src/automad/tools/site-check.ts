import * as z from 'zod';
import type { Action } from '../../actions/declare.js';
import type { AutomadSite } from '../steps/site.js';
import { readAction } from './declare.js';
import { version } from './page-rendering.js';
import { paging } from './paging-arguments.js';

export const checkActions: Action<AutomadSite>[] = [
  readAction({
    name: 'check',
    description:
      "Run it after larger changes. It finds errors, broken links, and faults of accessibility and SEO. A finding's fix holds ready calls; write each TODO(…) in them yourself.",
    input: {
      url: z.string().optional().describe('Omit for all pages'),
      version: version.describe('Default published'),
      browser: z.boolean().optional().describe('false skips axe-core, which takes seconds'),
      ...paging,
    },
    run: async (args, site, call) =>
      (await import('../features/check/check-site.js')).checkSite(args, site, call),
  }),
];
