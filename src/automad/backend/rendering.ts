import { pathBelow, withoutTrailingSlash } from '../../audit/paths.js';
import type { Served } from '../../audit/screenshot.js';
import type { Call } from '../../common/call.js';
import type { HttpReply } from '../../common/http.js';
import type { PageSummary } from '../model/page-summary.js';

export type Version = 'draft' | 'published';

/** The site in one version, as it is during one call. Paths are Automad's own, without a subfolder. */
export interface View {
  /** The URL of the site's root, without a trailing slash. */
  base: string;

  page(url: string): Promise<HttpReply>;
  /** What a browser gets for a URL of the site's origin. Undefined for a 404. */
  serve(url: URL): Promise<Served | undefined>;
  close(): void;
}

/** The site as a browser meets it. */
export interface Renderer {
  /** The URL of the site's root, without a trailing slash. */
  base(): Promise<string>;
  /** Throws UNSUPPORTED where nothing can render. The caller closes the view. */
  open(version: Version, call: Call): Promise<View>;
  /** Whether a path that is no page is served. */
  serves(path: string, call: Call): Promise<boolean>;
}

/** The path that Automad sees in a URL. Undefined for a URL outside the site. */
export function sitePath(base: string, url: URL): string | undefined {
  const path = pathBelow(base, url);
  return path && withoutTrailingSlash(path.replace(/^\/index\.php(\/|$)/, '/'));
}

/** A page's latest content, and as visitors get it where that is the same. */
export function usualVersion(page: PageSummary): Version {
  return page.live && page.state === 'published' ? 'published' : 'draft';
}
