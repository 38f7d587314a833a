import * as z from 'zod';
import type { Action } from '../../actions/declare.js';
import type { AutomadSite } from '../steps/site.js';
import { writeAction } from './declare.js';

export const copyActions: Action<AutomadSite>[] = [
  writeAction({
    name: 'backup',
    effect: 'build',
    offSite: true,
    description: "Copies the site's content and files to a local folder, or renews that copy",
    input: { path: z.string().describe('In the media folder') },
    plan: async (args, site) => (await import('../features/backup/backup.js')).planBackup(args, site),
  }),
  writeAction({
    name: 'sync',
    effect: 'edit',
    description: "Merges another site's changes into this one, or restores a backup",
    input: {
      from: z.string().describe("A site's name, or a backup's path"),
      url: z.string().optional().describe('Only this page and those below it'),
      prefer: z.enum(['source', 'target']).optional().describe('After a CONFLICT: which side wins'),
    },
    plan: async (args, site, planning) =>
      (await import('../features/sync/sync.js')).planSync(args, site, planning),
  }),
];
