import { posix } from 'node:path';
import { type Fault, quoted } from '../../audit/rules.js';
import type { Use } from '../../audit/site-audit.js';
import { didYouMean } from '../../common/near-matches.js';
import { sitePath } from '../render/open-view.js';
import type { PageUrl } from '../store/document.js';
import type { PageSummary } from '../store/site-store.js';
import { mediaFolder, type SiteFiles } from './site-files.js';

const MOST_SUGGESTIONS = 50;
/** Automad answers these itself, or writes them when they are first needed. */
const GENERATED = /^\/((_api|_resize|automad|cache)(\/|$)|(sitemap\.xml|robots\.txt)$)/;

/** Judges what links and images point at. Each target is looked up once. */
export class Targets {
  /** Every path that something points at. */
  readonly used = new Set<string>();
  private readonly judged = new Map<string, Promise<Fault | undefined>>();
  private suggestions = 0;

  constructor(
    private readonly pages: Map<string, PageSummary>,
    private readonly files: SiteFiles,
    /** The paths of the dashboard and the feed. */
    private readonly routes: string[],
  ) {}

  /** The path that Automad makes of a stored target. A relative one has none without its page. */
  pathOf(written: string, use: Use, page: PageSummary | undefined): string | undefined {
    const { base } = this.files;
    const target = written.trim();
    if (/^(#|\?|$)/.test(target) || /@\{|<@/.test(target)) return undefined;
    let full = target;
    if (/^\/(?!\/)/.test(target)) full = base + target;
    else if (!/^([a-z][a-z\d+.-]*:|\/\/)/i.test(target)) {
      if (!page) return undefined;
      const isFile = use === 'file' || this.files.isMedia(target.replace(/[?#].*/s, ''));
      full = `${base}${isFile ? mediaFolder(page) : page.url.replace(/\/?$/, '/')}${target}`;
    }
    const url = URL.parse(full, base);
    return url ? sitePath(base, url) : undefined;
  }

  judge(path: string, use: Use): Promise<Fault | undefined> {
    this.used.add(path);
    const fault = this.judged.get(use + path) ?? this.lookUp(path, use);
    this.judged.set(use + path, fault);
    return fault;
  }

  private async lookUp(path: string, use: Use): Promise<Fault | undefined> {
    const page = this.pages.get(path);
    if (page) return page.live ? undefined : this.outOfReach(page);
    if (GENERATED.test(path) || this.routes.some((route) => `${path}/`.startsWith(`${route}/`)))
      return undefined;
    if (await this.files.has(path)) return undefined;
    const isFile = use === 'file' || this.files.isMedia(path);
    const hint = ++this.suggestions > MOST_SUGGESTIONS ? '' : await this.suggestion(path, isFile);
    return {
      rule: use === 'file' ? 'site/missing-file' : 'seo/broken-link',
      message: `There is no ${isFile ? 'file' : 'page'} at ${quoted(path)}.`,
      hint: hint.trim() || undefined,
    };
  }

  private async suggestion(path: string, isFile: boolean): Promise<string> {
    const pages = [...this.pages.values()];
    if (!isFile)
      return didYouMean(
        path,
        pages.flatMap(({ url, live }) => (live ? url : [])),
      );
    const owner = [undefined, ...pages].filter((page) => mediaFolder(page) === `${posix.dirname(path)}/`);
    return owner.length > 0 ? didYouMean(posix.basename(path), await this.files.mediaOf(owner[0])) : '';
  }

  private outOfReach(page: PageSummary): Fault {
    const parent = this.pages.get(posix.dirname(page.url) as PageUrl);
    const why =
      parent && !parent.live ? 'below a page that is not public' : page.private ? 'private' : 'not published';
    return { rule: 'site/unpublished-link', message: `Visitors get a 404 at ${page.url}, which is ${why}.` };
  }
}
