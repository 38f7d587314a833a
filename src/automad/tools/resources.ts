import type { Resource } from '../../actions/declare.js';
import { getPage } from '../features/pages/read-pages.js';
import { listThemes } from '../features/themes/list-themes.js';
import type { AutomadSite } from '../steps/site.js';
import { themeSchema } from '../templates/analysis/index.js';
import { docSlugs, pageUrls, themeKeys } from './completions.js';
import { automadDocs, listDocs } from './docs.js';

export const automadResources: Resource<AutomadSite>[] = [
  {
    uri: 'automad://themes',
    name: 'themes',
    description: 'The installed themes, with their manifests',
    mimeType: 'application/json',
    read: (_variables, site) => listThemes(site.themes),
  },
  {
    // A theme's key may be vendor/name.
    uri: 'automad://themes/{+slug}/schema',
    name: 'theme-schema',
    description: "A theme's dashboard fields",
    mimeType: 'application/json',
    read: ({ slug = '' }, site) => themeSchema(site.themes, slug),
    complete: { slug: themeKeys },
  },
  {
    uri: 'automad://docs',
    name: 'docs',
    description: 'The index of the Automad manual',
    mimeType: 'application/json',
    read: listDocs,
  },
  {
    uri: 'automad://docs/{slug}',
    name: 'docs-page',
    description: 'One page of the Automad manual',
    mimeType: 'text/markdown',
    read: async ({ slug = '' }) => (await automadDocs.page(slug)).body,
    complete: { slug: docSlugs },
  },
  {
    uri: 'automad://page/{+url}',
    name: 'page',
    description: 'A page of the site, with its content as Markdown',
    mimeType: 'application/json',
    read: ({ url = '' }, site) => getPage({ url }, site),
    complete: { url: pageUrls },
  },
];
