import * as z from 'zod';
import { presentUrl } from '../features/redirects/redirect-pages.js';
import { pageUrl } from '../steps/open-document.js';
import { writeAction } from './declare.js';

export const importAction = writeAction({
  name: 'import',
  effect: 'additive',
  description:
    'Moves in a WordPress export or a Markdown folder, with media and redirects. A second run adds only what is new.',
  input: {
    path: z.string().describe('In the media folder'),
    target_url: z.string().optional().describe('Parent of the posts. Default: /blog'),
    media_path: z.string().optional().describe('Copy of the uploads. Without it, they are downloaded'),
    redirect: z.boolean().optional().describe('false drops the old URLs'),
    template: z.string().optional().describe('For the posts').meta({ unlisted: true }),
  },
  async plan(args, site, planning) {
    const { planSiteImport } = await import('../features/import/plan-import.js');
    // A later run adds its posts to the blog where that is now.
    const target_url = await presentUrl(site, pageUrl(args.target_url ?? '/blog'));
    return planSiteImport({ ...args, target_url }, site, planning);
  },
});
