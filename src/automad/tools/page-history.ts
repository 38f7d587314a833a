import * as z from 'zod';
import type { Action } from '../../actions/declare.js';
import { pageHistory, planHistoryRestore } from '../features/history/page-history.js';
import type { AutomadSite } from '../steps/site.js';
import { readAction, writeAction } from './declare.js';
import { expected_revision, publish, url } from './page-arguments.js';

const history_id = z.string().describe('From pages.history');

export const historyActions: Action<AutomadSite>[] = [
  readAction({
    name: 'history',
    description: 'Lists the versions that Automad kept, as of dashboard edits. history_id gives a diff.',
    input: { url, history_id: history_id.optional() },
    run: pageHistory,
  }),
  writeAction({
    name: 'history_restore',
    effect: 'edit',
    description: 'Brings an earlier version back.',
    input: { url, history_id, publish, expected_revision },
    plan: planHistoryRestore,
  }),
];
