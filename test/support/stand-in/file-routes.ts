import type { Routes } from './page-routes.js';

/** Media and settings. An entry here replaces a page route of the same name. */
export const fileRoutes: Routes = {
  'file-collection/list': () => ({ data: { files: [] } }),
};
