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
  title: 'Change files and photos',
  description:
    'Changes the files of a page, or the shared ones. Files have no drafts: changes are live at once.',
  openWorld: true,
  actions: [
    readAction({
      name: 'list',
      description: 'Lists the files of a page, or without url the shared ones.',
      input: { url: url.describe('Omit for shared files'), ...paging },
      run: listMedia,
    }),
    writeAction({
      name: 'upload',
      effect: 'edit',
      description:
        "Adds a local file. A photo becomes upright, web-sized and free of location. To show it, put the reply's markdown into a page.",
      input: {
        source: z
          .object({
            path: z.string().optional().describe('In the upload folder'),
            base64: z.string().optional().describe('Instead of path'),
            filename: z.string().optional().describe('Needed with base64'),
            mimeType: z.string().optional().describe('If no extension'),
          })
          .describe('Prefer path. For a chat attachment, use automad_pick_files'),
        url,
        overwrite,
        keep_original,
      },
      plan: planUpload,
    }),
    writeAction({
      name: 'import',
      effect: 'edit',
      description: 'Does the same for a file on the web.',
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
      description: 'Gives a stored photo that treatment, as when site.check finds it heavy or located.',
      input: { filename, url, keep_size: z.boolean().optional().describe('Do not reduce it') },
      plan: planOptimize,
    }),
    writeAction({
      name: 'delete',
      effect: 'destructive',
      description: 'Deletes a file, and says first which pages use it.',
      input: { filename, url },
      plan: planDelete,
    }),
    writeAction({
      name: 'rename',
      effect: 'destructive',
      description: 'Renames a file. References follow.',
      input: { filename, new_name: z.string().describe('New file name'), url },
      plan: planRename,
    }),
    writeAction({
      name: 'move',
      effect: 'destructive',
      description: 'Moves a file to another page. References follow.',
      input: { filename, target_url: z.string().describe('Page URL, or /shared'), url },
      plan: planMove,
    }),
    writeAction({
      name: 'caption',
      effect: 'edit',
      description: 'Sets the caption that galleries show for an image.',
      input: { filename, caption: textOrEmpty().describe('"" clears'), url },
      plan: planCaption,
    }),
  ],
};
