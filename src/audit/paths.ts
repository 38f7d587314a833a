import { unescape } from 'node:querystring';

/** A URL's path or fragment as people write it. Broken escapes stay as they are. */
export function decoded(part: string): string {
  return unescape(part);
}

/** The path of a URL below `base`, which has no trailing slash. Undefined for a URL outside it. */
export function pathBelow(base: string, url: URL): string | undefined {
  const full = url.origin + url.pathname;
  return `${full}/`.startsWith(`${base}/`) ? decoded(full.slice(base.length)) || '/' : undefined;
}

export function withoutTrailingSlash(path: string): string {
  return path.length > 1 && path.endsWith('/') ? path.slice(0, -1) : path;
}

export function hasExtension(path: string): boolean {
  return /\.[a-z\d]{2,5}$/i.test(path);
}
