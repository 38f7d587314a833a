import type { Completer } from '../../actions/declare.js';
import { listThemes } from '../features/themes/list-themes.js';
import type { AutomadSite } from '../steps/site.js';
import { automadDocs } from './docs.js';

export const themeKeys: Completer<AutomadSite> = (site) =>
  listThemes(site.themes).flatMap((row) => ('slug' in row ? [row.slug] : []));

export const docSlugs: Completer<AutomadSite> = () => automadDocs.slugs();

/** Asked on every keystroke, so a live site's recent answer will do. */
export const pageUrls: Completer<AutomadSite> = async (site) =>
  (await site.backend.listPages({ recent: true })).map(({ url }) => url);
