import { type Declarers, declarersFor } from '../../actions/declare.js';
import { withPagePaths } from '../features/pages/page-address.js';
import { withRedirects } from '../features/redirects/with-redirects.js';
import type { AutomadSite } from '../steps/site.js';

const declare = declarersFor<AutomadSite>();

// Every action takes a page's address in any form, and its handler gets the path. Every write keeps the
// redirects right.

export const readAction: Declarers<AutomadSite>['readAction'] = (action) =>
  declare.readAction({
    ...action,
    run: async (args, site, call) => action.run(await withPagePaths(site, args), site, call),
  });

export const writeAction: Declarers<AutomadSite>['writeAction'] = (action) =>
  declare.writeAction({
    ...action,
    async plan(given, site, planning) {
      const args = await withPagePaths(site, given);
      return withRedirects(site, planning, await action.plan(args, site, planning), args);
    },
  });
