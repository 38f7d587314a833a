import * as z from 'zod';
import { type ActionGroup, textOrEmpty } from '../../actions/declare.js';
import { planDiscard, planPublish } from '../features/documents/draft-plans.js';
import { planBatchUpdate } from '../features/pages/batch-update.js';
import { planCreate, planDuplicate } from '../features/pages/create-page.js';
import { planDeleteWithRedirect } from '../features/pages/delete-with-redirect.js';
import { LIST_STATES, listPages } from '../features/pages/list-pages.js';
import { planMove } from '../features/pages/move-page.js';
import { planPurge } from '../features/pages/purge-trash.js';
import { getPage } from '../features/pages/read-pages.js';
import { listTrash, planRestore } from '../features/pages/trash.js';
import { planUpdate } from '../features/pages/update-page.js';
import { claimPage } from '../steps/open-document.js';
import type { AutomadSite } from '../steps/site.js';
import { readAction, writeAction } from './declare.js';
import { expected_revision, field, publish, url } from './page-arguments.js';
import { editActions } from './page-edit.js';
import { historyActions } from './page-history.js';
import { renderArguments, renderedPage, screenshotActions } from './page-rendering.js';
import { paging } from './paging-arguments.js';

const LARGEST_BATCH = 200;

const target_url = z.string().optional().describe('Parent page URL');
const values = {
  title: textOrEmpty().optional().describe('A new title also changes the URL, unless slug is sent'),
  fields: z
    .record(z.string(), z.unknown())
    .optional()
    .describe('Name to value, e.g. {"+main":"Markdown"}; "" clears'),
  template: z.string().optional().describe('Template name, from site.info'),
  slug: z.string().optional().describe('Last part of the URL'),
  tags: z.array(z.string()).optional().describe('Replaces all tags'),
  date: textOrEmpty().optional().describe('Such as 2027-03-31; "" clears'),
  private: z.boolean().meta({ keepsEmpty: true }).optional().describe('true shows it to editors only'),
  hidden: z.boolean().meta({ keepsEmpty: true }).optional().describe('true leaves it out of menus'),
  publish,
};
/** What a reply of get has besides, so that it can be sent back as it is. */
const echoed = {
  state: z.string().optional().meta({ unlisted: true }),
  revision: z.string().optional().meta({ unlisted: true }),
  too_long: z.string().optional().meta({ unlisted: true }),
  next: z.number().optional().meta({ unlisted: true }),
};
const redirect = z.boolean().optional().describe('true redirects the old URLs of pages, not of files');
const update = { url, ...values, redirect, expected_revision, ...echoed };

export const pagesTool: ActionGroup<AutomadSite> = {
  name: 'automad_pages',
  title: 'Change pages',
  description:
    'Changes pages. Fields that start with "+" take Markdown or pasted HTML; others take text. A line like ::buttons ID {json} is a block marker: keep it when you rewrite a field. To add a hero, columns, button, gallery, video or form, read the manual\'s page "markers" (docs.get).',
  actions: [
    readAction({
      name: 'list',
      description: 'Finds pages by place, tag, state or time of change. A row without a state is published.',
      input: {
        context: z.string().optional().describe('List below this URL'),
        depth: z.number().int().min(0).optional().describe('Levels to list'),
        tag: z.string().optional().describe('Only with this tag'),
        state: z.enum(LIST_STATES).optional().describe('Only in this state'),
        sort: z.string().max(200).optional().describe('Such as "modified desc"'),
        modified_since: z.string().optional().describe('A date, yesterday or 3h'),
        modified_before: z.string().optional().meta({ unlisted: true }),
        fields_csv: z.string().optional().describe('Any fields, e.g. title,modified'),
        ...paging,
      },
      run: listPages,
    }),
    readAction({
      name: 'get',
      description: 'Reads a page before you change it. Lines that start with :: are block markers.',
      input: {
        url,
        format: z
          .enum(['markdown', 'blocks', 'html'])
          .optional()
          .describe('Default markdown. blocks shows block ids; html renders a page'),
        field,
        ...renderArguments,
      },
      run: ({ format, ...args }, site, call) =>
        format === 'html' ? renderedPage(args, site, call) : getPage({ ...args, format }, site),
    }),
    writeAction({
      name: 'create',
      effect: 'additive',
      description:
        'Adds a page below target_url. It needs a title; take the template and fields from a similar page.',
      input: { target_url, url: url.optional(), ...values },
      plan: planCreate,
    }),
    writeAction({
      name: 'update',
      effect: 'edit',
      description: 'Replaces whole fields or settings, and keeps those that you do not send.',
      input: update,
      plan: planUpdate,
    }),
    ...editActions,
    writeAction({
      name: 'batch_update',
      effect: 'edit',
      description: 'Updates many pages as one change.',
      input: {
        items: z
          .array(z.object(update).meta({ repeatsArguments: true }))
          .min(1)
          .max(LARGEST_BATCH)
          .describe(`Up to ${LARGEST_BATCH} objects of update's arguments`),
        redirect,
      },
      plan: ({ items }, site, planning) => planBatchUpdate(site, items, planning),
    }),
    writeAction({
      name: 'publish',
      effect: 'edit',
      description: 'Shows a waiting draft to visitors.',
      input: { url, redirect, expected_revision },
      plan: async (args, site) => planPublish(site, await claimPage(site, args.url, args.expected_revision)),
    }),
    writeAction({
      name: 'discard_draft',
      effect: 'destructive',
      description: 'Drops the draft, and keeps the published version.',
      input: { url, expected_revision },
      plan: async (args, site) => planDiscard(site, await claimPage(site, args.url, args.expected_revision)),
    }),
    writeAction({
      name: 'move',
      effect: 'destructive',
      description: 'Gives a page another parent, or another place in the menu. Links follow.',
      input: {
        url,
        target_url,
        position: z.number().int().min(1).optional().describe('Among siblings; 1 = first'),
        layout: z.array(z.string()).optional().describe('Sibling URLs in the new order'),
        redirect,
      },
      plan: planMove,
    }),
    writeAction({
      name: 'duplicate',
      effect: 'additive',
      description: 'Copies a page and its files as a draft.',
      input: { url },
      plan: planDuplicate,
    }),
    writeAction({
      name: 'delete',
      effect: 'destructive',
      description: 'Moves a page and its children to the trash.',
      input: {
        url,
        redirect_to: z.string().optional().describe('Where its URLs and links lead instead'),
        expected_revision,
      },
      plan: planDeleteWithRedirect,
    }),
    readAction({
      name: 'trash_list',
      description: 'Lists deleted pages that can be restored.',
      input: paging,
      run: listTrash,
    }),
    writeAction({
      name: 'trash_restore',
      effect: 'additive',
      description: 'Brings a deleted page back. url is its path in pages.trash_list.',
      input: { url, target_url },
      plan: planRestore,
    }),
    writeAction({
      name: 'trash_delete',
      effect: 'destructive',
      description: 'Erases a trashed page for good, by that path. No undo.',
      input: { url: url.optional(), all: z.boolean().optional().describe('The whole trash') },
      plan: planPurge,
    }),
    ...historyActions,
    ...screenshotActions,
  ],
};
