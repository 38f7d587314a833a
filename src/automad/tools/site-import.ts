import * as z from 'zod';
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
  plan: async (...given) => (await import('../features/import/plan-import.js')).planSiteImport(...given),
});
