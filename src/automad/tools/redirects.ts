import type { Action } from '../../actions/declare.js';
import { listRedirects } from '../features/redirects/redirect-pages.js';
import type { AutomadSite } from '../steps/site.js';
import { readAction } from './declare.js';
import { paging } from './paging-arguments.js';

export const redirectsAction: Action<AutomadSite> = readAction({
  name: 'redirects',
  description: 'Lists the old URLs that lead to pages.',
  input: paging,
  run: listRedirects,
});
