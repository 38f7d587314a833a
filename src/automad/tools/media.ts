import * as z from 'zod';
import { type ActionGroup, textOrEmpty } from '../../actions/declare.js';
import { planImport, planUpload } from '../features/media/add-file.js';
import { planCaption, planDelete, planMove, planRename } from '../features/media/change-file.js';
import { listMedia } from '../features/media/media-folder.js';
import { planOptimize } from '../features/media/optimize-file.js';
import type { AutomadSite } from '../steps/site.js';
import { readAction, writeAction } from './declare.js';
import { paging } from './paging-arguments.js';

const url = z.string().optional().describe('Page URL; omit for shared files');
const filename = z.string().describe('File name');
const overwrite = z.boolean().optional().describe('Replace a file of that name');
const keep_original = z.boolean().optional().describe('Leave a photo as it is, with its location and size');

export const mediaTool: ActionGroup<AutomadSite> = {
  name: 'automad_media',
  description: 'Files of a page, or shared ones. Changes are live at once.',
  openWorld: true,
  actions: [
    readAction({
      name: 'list',
      description: 'Sizes and captions',
      input: { url, ...paging },
      run: listMedia,
    }),
    writeAction({
      name: 'upload',
      effect: 'edit',
      description: 'Photos become upright, web-sized and free of location. Replies with the stored name',
      input: {
        source: z
          .object({
            path: z.string().optional().describe('Local file'),
            base64: z.string().optional().describe('Instead of path'),
            filename: z.string().optional().describe('Needed with base64'),
            mimeType: z.string().optional().describe('If no extension'),
          })
          .describe('Prefer path'),
        url,
        overwrite,
        keep_original,
      },
      plan: planUpload,
    }),
    writeAction({
      name: 'import',
      effect: 'edit',
      description: 'Downloads a file',
      input: {
        import_url: z.string().describe('Public http(s) URL'),
        url,
        filename: filename.optional(),
        overwrite,
        keep_original,
      },
      plan: planImport,
    }),
    writeAction({
      name: 'optimize',
      effect: 'edit',
      description: 'Treats a stored photo as an upload is',
      input: { filename, url, keep_size: z.boolean().optional().describe('Do not reduce it') },
      plan: planOptimize,
    }),
    writeAction({
      name: 'delete',
      effect: 'destructive',
      description: 'Says what uses it',
      input: { filename, url },
      plan: planDelete,
    }),
    writeAction({
      name: 'rename',
      effect: 'destructive',
      description: 'References follow',
      input: { filename, new_name: z.string().describe('New file name'), url },
      plan: planRename,
    }),
    writeAction({
      name: 'move',
      effect: 'destructive',
      description: 'References follow',
      input: { filename, target_url: z.string().describe('Page URL, or /shared'), url },
      plan: planMove,
    }),
    writeAction({
      name: 'caption',
      effect: 'edit',
      description: 'Of an image, for galleries',
      input: { filename, caption: textOrEmpty().describe('"" clears'), url },
      plan: planCaption,
    }),
  ],
};
