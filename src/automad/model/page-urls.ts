import type { PageUrl } from './document.js';
import { routesOf } from './releases.js';
import { automadSlugOf, isPlainName } from './slug.js';

const LONGEST_SEGMENT = 100;

/** A page's own files, which a child's folder cannot be named after. */
export const PAGE_FILES = ['data', 'index'];

/** Automad's routes and folders. A top-level page with such a name gets a number added to its URL. */
export const RESERVED_AT_TOP = [
  'automad',
  'cache',
  'config',
  'dashboard',
  'feed',
  'lib',
  'packages',
  'pages',
  'shared',
  'vendor',
];

export function reservedAtTop(version: string | undefined): string[] {
  return [...RESERVED_AT_TOP, ...routesOf(version)];
}

export function lastSegment(path: string): string {
  let end = path.length;
  while (path[end - 1] === '/') end--;
  return path.slice(path.lastIndexOf('/', end - 1) + 1, end);
}

export function parentUrl(url: string): PageUrl {
  return (url.slice(0, url.lastIndexOf('/')) || '/') as PageUrl;
}

export function childUrl(parent: string, name: string): PageUrl {
  return `${parent === '/' ? '' : parent}/${name}` as PageUrl;
}

/** What Automad makes of a folder's name in a URL. */
export function segmentOf(name: string): string {
  return isPlainName(name) && name.length <= LONGEST_SEGMENT
    ? name
    : automadSlugOf(name, { keepDots: true, longest: LONGEST_SEGMENT });
}

/** The URL of a page whose folder has this name. */
export function urlAt(parent: PageUrl, name: string, version: string | undefined): PageUrl {
  const segment = segmentOf(name);
  return childUrl(
    parent,
    parent === '/' && reservedAtTop(version).includes(segment) ? `${segment}-1` : segment,
  );
}

export function isBelow(url: string, ancestor: string): boolean {
  return url !== ancestor && url.startsWith(ancestor) && (ancestor === '/' || url[ancestor.length] === '/');
}

/** From the home page down to the parent. */
export function ancestorsOf(url: string): PageUrl[] {
  return url === '/' ? [] : [...ancestorsOf(parentUrl(url)), parentUrl(url)];
}

export function depthOf(url: string): number {
  return url.split('/').filter(Boolean).length;
}

/** A site's address or path without "/index.php" and without a trailing slash: where its files are served. */
export function siteRootOf(address: string): string {
  return address.replace(/\/(index\.php)?$/, '');
}
