import { escapeRegExp } from '../../common/find-replace.js';
import { isRecord } from '../../common/records.js';
import { type Fields, readable, type Versions } from '../model/document.js';

/** A page's URL and its folder below pages/, before and after it moves. */
export interface PageMove {
  url: [from: string, to: string];
  path: [from: string, to: string];
}

/** What may stand before and after a link. */
const BEFORE = `^|["'(\\s]`;
const AFTER = `["'/,?#)<\\s]|$`;

function mapStrings(value: unknown, change: (text: string) => string): unknown {
  if (typeof value === 'string') return change(value);
  if (typeof value !== 'object' || value === null) return value;
  const entries = Object.entries(value);
  const mapped = entries.map(([key, item]) => [key, mapStrings(item, change)] as const);
  if (mapped.every(([, item], index) => item === entries[index]?.[1])) return value;
  return isRecord(value) ? Object.fromEntries(mapped) : mapped.map(([, item]) => item);
}

/** Returns a function that points links at a page, its children and its files to their new place. */
export function linkRewriter(move: PageMove): (fields: Fields) => Fields {
  const [oldFiles = '', newFiles = ''] = move.path.map((path) => `/pages${path}`.replace(/\/$/, ''));
  const [oldUrl, newUrl] = move.url;
  const link = new RegExp(
    `(?<=${BEFORE})(?:${escapeRegExp(oldFiles)}|${escapeRegExp(oldUrl)})(?=${AFTER})`,
    'g',
  );
  const rewrite = (text: string): string =>
    text.includes(oldUrl) || text.includes(oldFiles)
      ? text.replace(link, (found) => (found === oldFiles ? newFiles : newUrl))
      : text;
  // Fields without such a link come back as the same object.
  return (fields) => mapStrings(fields, rewrite) as Fields;
}

/** Undefined when neither version changes. */
export function rewriteVersions(
  { draft, published }: Versions,
  rewrite: (fields: Fields) => Fields,
): Versions | undefined {
  const known = readable(published);
  const next = { draft: draft && rewrite(draft), published: known ? rewrite(known) : published };
  return next.draft === draft && next.published === published ? undefined : next;
}

export function reversed({ url, path }: PageMove): PageMove {
  return { url: [url[1], url[0]], path: [path[1], path[0]] };
}
