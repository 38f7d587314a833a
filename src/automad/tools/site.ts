import * as z from 'zod';
import type { ActionGroup } from '../../actions/declare.js';
import { waitAction } from '../../actions/wait.js';
import { listChanges } from '../../changes/history.js';
import { planUndo } from '../../changes/undo.js';
import { siteHealth, siteInfo } from '../features/pages/site-overview.js';
import type { AutomadSite } from '../steps/site.js';
import { readAction, writeAction } from './declare.js';
import { paging } from './paging-arguments.js';
import { checkActions } from './site-check.js';
import { searchActions } from './site-search.js';
import { batchAction } from './stage.js';

const changeId = z.string().describe('Default for undo: your latest not undone');

export const siteTool: ActionGroup<AutomadSite> = {
  name: 'automad_site',
  description: 'The site as a whole.',
  actions: [
    readAction({
      name: 'info',
      description: 'Start here: size, theme, templates and their fields, tags, drafts',
      input: {},
      run: (_args, site) => siteInfo(site),
    }),
    readAction({
      name: 'health',
      description: 'Is it reachable and signed in',
      input: {},
      run: (_args, site, call) => siteHealth(site, call),
    }),
    ...searchActions,
    ...checkActions,
    readAction({
      name: 'history',
      description: 'Changes made here, newest first',
      input: paging,
      journalOnly: true,
      run: ({ offset, limit }, site) => listChanges(site.ledger.journal, site.caller, offset, limit),
    }),
    waitAction(changeId),
    batchAction,
    writeAction({
      name: 'undo',
      effect: 'edit',
      description: 'Reverses a change of any tool',
      input: { change_id: changeId.optional() },
      takesBack: true,
      plan: ({ change_id }, site, planning) => planUndo(site.ledger, change_id, planning),
    }),
  ],
};
