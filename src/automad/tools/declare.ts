import { type Declarers, declarersFor } from '../../actions/declare.js';
import { withPagePaths } from '../features/pages/page-address.js';
import type { AutomadSite } from '../steps/site.js';

const declare = declarersFor<AutomadSite>();

// Every action takes a page's address in any form, and its handler gets the path.

export const readAction: Declarers<AutomadSite>['readAction'] = (action) =>
  declare.readAction({
    ...action,
    run: async (args, site, call) => action.run(await withPagePaths(site, args), site, call),
  });

export const writeAction: Declarers<AutomadSite>['writeAction'] = (action) =>
  declare.writeAction({
    ...action,
    plan: async (args, site, planning) => action.plan(await withPagePaths(site, args), site, planning),
  });
