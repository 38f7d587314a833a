import * as z from 'zod';
import type { ActionGroup } from '../../actions/declare.js';
import { waitAction } from '../../actions/wait.js';
import { listChanges } from '../../changes/history.js';
import { planUndo } from '../../changes/undo.js';
import { siteHealth, siteInfo } from '../features/pages/site-overview.js';
import type { AutomadSite } from '../steps/site.js';
import { readAction, writeAction } from './declare.js';
import { redirectsAction } from './redirects.js';
import { languageActions } from './languages.js';
import { paging } from './paging-arguments.js';
import { checkActions } from './site-check.js';
import { copyActions } from './site-copies.js';
import { importAction } from './site-import.js';
import { searchActions } from './site-search.js';
import { renameTagAction } from './site-tags.js';
import { batchAction } from './stage.js';

export const siteTool: ActionGroup<AutomadSite> = {
  name: 'automad_site',
  title: 'Replace, batch or undo',
  description: 'Changes that span the site.',
  openWorld: true,
  actions: [
    readAction({
      name: 'info',
      description:
        'Start here: it tells the theme, the templates and their fields, the tags and the waiting drafts.',
      input: {},
      run: (_args, site) => siteInfo(site),
    }),
    readAction({
      name: 'health',
      description: 'Tells why the site does not answer, when other calls fail.',
      input: {},
      run: (_args, site, call) => siteHealth(site, call),
    }),
    ...searchActions,
    renameTagAction,
    ...checkActions,
    redirectsAction,
    ...languageActions,
    readAction({
      name: 'history',
      description: 'Lists the changes made through Sitewright, newest first, with their ids for undo.',
      input: paging,
      journalOnly: true,
      run: ({ offset, limit }, site) => listChanges(site.ledger.journal, site.caller, offset, limit),
    }),
    waitAction(z.string().describe('From the "running" reply')),
    batchAction,
    ...copyActions,
    importAction,
    writeAction({
      name: 'undo',
      effect: 'edit',
      description: 'Takes back a change made by any tool.',
      input: { change_id: z.string().optional().describe('Default: your latest change that is not undone') },
      takesBack: true,
      plan: ({ change_id }, site, planning) => planUndo(site.ledger, change_id, planning),
    }),
  ],
};
