import * as z from 'zod';
import { writeAction } from './declare.js';

export const importContentTool = writeAction({
  name: 'import_content',
  description:
    'Import a WordPress export or a Markdown folder into a collection, with media and redirects. A second run adds only what is new.',
  openWorld: true,
  effect: 'additive',
  input: {
    path: z.string().describe('The .xml file or the folder'),
    collection: z.string().describe('Name of the collection'),
    media_path: z.string().optional().describe('Copy of the uploads. Without it, they are downloaded'),
    redirect: z.boolean().optional().describe('false drops the old URLs'),
  },
  plan: async (...given) => (await import('./import-plan.js')).planImportContent(...given),
});
