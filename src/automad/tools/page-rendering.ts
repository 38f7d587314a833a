import * as z from 'zod';
import type { Action } from '../../actions/declare.js';
import { screenshotArguments } from '../../audit/screenshot-arguments.js';
import type { Call } from '../../common/call.js';
import type { PageHtml, RenderArguments } from '../features/check/render-page.js';
import type { AutomadSite } from '../steps/site.js';
import { readAction } from './declare.js';
import { url } from './page-arguments.js';
import { paging } from './paging-arguments.js';

export const version = z.enum(['draft', 'published']).optional();
export const renderArguments = {
  version: version.describe('Default: the draft if any'),
  offset: paging.offset,
};

export async function renderedPage(args: RenderArguments, site: AutomadSite, call: Call): Promise<PageHtml> {
  return (await import('../features/check/render-page.js')).pageHtml(args, site, call);
}

export const screenshotActions: Action<AutomadSite>[] = [
  readAction({
    name: 'screenshot',
    description: 'Shows how a page looks. Use it after changing a layout or a theme.',
    input: { url, ...screenshotArguments, ...renderArguments },
    run: async (args, site, call) =>
      (await import('../features/check/render-page.js')).pageScreenshot(args, site, call),
  }),
];
