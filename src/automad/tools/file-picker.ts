import * as z from 'zod';
import { type Action, ViewResult } from '../../actions/declare.js';
import { type PickerData, PICKER_VIEW } from '../../actions/views.js';
import { openFolder } from '../features/media/media-folder.js';
import type { AutomadSite } from '../steps/site.js';
import { readAction } from './declare.js';

/** As base64, a larger file would not fit one message. */
const LARGEST_PICKED_BYTES = 50 * 1024 * 1024;

export interface PickerReply {
  folder: string;
  note: string;
}

/** It only shows the view. Each upload is that view's own call to automad_media. */
export const filePickerTool: Action<AutomadSite> = readAction({
  name: 'automad_pick_files',
  title: 'Pick files to upload',
  description:
    'Shows the person a file picker that uploads to a page. Use it for a photo in the chat or on their device, which no tool can read.',
  view: PICKER_VIEW,
  input: { url: z.string().optional().describe('Page URL; omit for shared files') },
  async run(args, site) {
    const { url, path } = await openFolder(site, args.url);
    const reply: PickerReply = {
      folder: path,
      note: 'Nothing is uploaded yet. Wait for the person; media.list shows what has arrived. If they see no picker, ask them to put the file in the upload folder, and upload it by source.path.',
    };
    const types = await site.backend.media.allowedTypes();
    return new ViewResult(reply, { url, types, largestBytes: LARGEST_PICKED_BYTES } satisfies PickerData);
  },
});
