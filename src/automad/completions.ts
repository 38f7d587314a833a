import type { Completer } from '../actions/declare.js';
import type { AutomadSite } from './site.js';
import { listThemes } from './theme/manage/list-themes.js';
import { automadDocs } from './tools/docs.js';

export const themeKeys: Completer<AutomadSite> = (site) =>
  listThemes(site.themes).flatMap((row) => ('slug' in row ? [row.slug] : []));

export const docSlugs: Completer<AutomadSite> = () => automadDocs.slugs();

/** Asked on every keystroke, so a live site's recent answer will do. */
export const pageUrls: Completer<AutomadSite> = async (site) =>
  (await site.store.listPages({ recent: true })).map(({ url }) => url);
