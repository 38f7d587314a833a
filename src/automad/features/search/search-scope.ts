import { ToolError } from '../../../common/errors.js';
import { mapDocumentTexts, type TextVisitor } from '../../content/document-texts.js';
import type { ContentContext } from '../../content/escaping.js';
import { isAddress, Query, type QueryArguments, QUOTES } from '../../content/query.js';
import type { Fields, PageUrl } from '../../model/document.js';
import type { AutomadSite } from '../../steps/site.js';
import { mapDocumentLinks, mapDocumentSettings } from './unseen-texts.js';

export const PLACES = ['text', 'links', 'all'] as const;
export type Place = (typeof PLACES)[number];

const GALLERY_TAGS = ['<am-gallery', '<am-image-slideshow'];

export interface SearchArguments extends QueryArguments {
  in?: Place;
  replace?: string;
}

export interface Search {
  query: Query;
  place: Place;
}

/** An address is looked for everywhere, since a label that changes without its target misleads. */
export function searchOf(args: SearchArguments): Search {
  if (args.query.trim() === '') throw new ToolError('VALIDATION', 'query is blank. Say what to look for.');
  const asAddress = !args.in && isAddress(args);
  return {
    query: new Query(args, { whole: asAddress && args.replace !== undefined }),
    place: args.in ?? (asAddress ? 'all' : 'text'),
  };
}

export function mapPlace(fields: Fields, place: Place, context: ContentContext, visit: TextVisitor): Fields {
  if (place === 'links') return mapDocumentLinks(fields, visit);
  // Settings go first, because an address that is written into a text would count as one.
  return mapDocumentTexts(place === 'all' ? mapDocumentSettings(fields, visit) : fields, context, visit);
}

/** The pages that are worth reading, where a live site can tell. Undefined means all. */
export async function candidatePages(
  { backend }: AutomadSite,
  args: SearchArguments,
  place: Place,
): Promise<PageUrl[] | undefined> {
  // Automad's search sees neither settings nor all targets, and tells straight quotes from curly ones.
  const [longest = ''] = args.query.split(QUOTES).sort((a, b) => b.length - a.length);
  if (args.is_regex || place !== 'text' || longest.trim() === '') return undefined;
  return backend.findPages(longest);
}

/**
 * Adds the pages that may have the query only where Automad's search does not look, such as in a button's link or
 * in the caption of a gallery's photo.
 */
export async function withUnsearchedPages(
  { backend }: AutomadSite,
  { query }: SearchArguments,
  urls: PageUrl[] | undefined,
): Promise<PageUrl[] | undefined> {
  if (!urls) return urls;
  const others = await backend.referringPages([query, ...GALLERY_TAGS]);
  return others && [...new Set([...urls, ...others])];
}
