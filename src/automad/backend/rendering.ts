import type { Served } from '../../audit/screenshot.js';
import type { HttpReply } from '../../common/http.js';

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
