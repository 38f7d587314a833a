import { posix } from 'node:path';
import { type Fault, quoted, type Repair, type Suggestion, nearFinder, todo } from '../../../audit/rules.js';
import type { Use } from '../../../audit/site-audit.js';
import type { Call } from '../../../common/call.js';
import type { Backend } from '../../backend/backend.js';
import type { SiteAddresses } from '../../content/references/addresses.js';
import { extensionOf, mediaFolder } from '../../model/media-files.js';
import type { PageSummary } from '../../model/page-summary.js';
import { parentUrl } from '../../model/page-urls.js';
import { safeName } from '../media/file-names.js';

/** Automad answers these itself, or writes them when they are first needed. */
const GENERATED = /^\/((_api|_resize|automad|cache)(\/|$)|(sitemap\.xml|robots\.txt)$)/;

/** Whoever reports the fault knows how the target is written. */
function retarget(to: string): Repair {
  return { target: { from: '', to } };
}

/** Judges what links and images point at. Each target is looked up once. */
export class Targets {
  /** Every path that something points at. */
  readonly used = new Set<string>();
  private readonly judged = new Map<string, Promise<Fault | undefined>>();
  private readonly suggest = nearFinder();
  private readonly publicUrls: string[];
  /** The owner of each folder of media; the shared one has none. */
  private readonly owners: Map<string, PageSummary | undefined>;

  constructor(
    private readonly backend: Backend,
    private readonly pages: Map<string, PageSummary>,
    readonly addresses: SiteAddresses,
    /** The paths of the dashboard and the feed. */
    private readonly routes: string[],
    private readonly call: Call,
  ) {
    const all = [...pages.values()];
    this.publicUrls = all.flatMap(({ url, live }) => (live ? url : []));
    this.owners = new Map([undefined, ...all].map((page) => [mediaFolder(page), page]));
  }

  judge(path: string, use: Use): Promise<Fault | undefined> {
    this.used.add(path);
    const fault = this.judged.get(use + path) ?? this.lookUp(path, use);
    this.judged.set(use + path, fault);
    return fault;
  }

  isOnlyLinked(path: string): boolean {
    return this.judged.has(`link${path}`) && !this.judged.has(`file${path}`);
  }

  private async lookUp(path: string, use: Use): Promise<Fault | undefined> {
    const page = this.pages.get(path);
    if (page) return page.live ? undefined : this.outOfReach(page);
    if (GENERATED.test(path) || this.routes.some((route) => `${path}/`.startsWith(`${route}/`)))
      return undefined;
    if (await this.backend.rendering.serves(path, this.call)) return undefined;
    const isFile = use === 'file' || this.addresses.fileTypes.includes(extensionOf(path));
    const { hint, nearest } = isFile ? await this.similarFile(path) : this.suggest(path, this.publicUrls);
    return {
      rule: use === 'file' ? 'site/missing-file' : 'seo/broken-link',
      message: `There is no ${isFile ? 'file' : 'page'} at ${quoted(path)}.`,
      hint,
      repair:
        (isFile && !nearest && this.upload(path)) ||
        retarget(nearest ?? todo(`the right ${isFile ? 'file' : 'page'}`)),
    };
  }

  private async similarFile(path: string): Promise<Suggestion> {
    const folder = `${posix.dirname(path)}/`;
    if (!this.owners.has(folder)) return {};
    const names = await this.backend.media.names(this.owners.get(folder));
    const { hint, nearest } = this.suggest(posix.basename(path), names);
    return { hint, nearest: nearest && folder + nearest };
  }

  /** Set where an upload would get just this path. */
  private upload(path: string): Repair | undefined {
    const [folder, filename] = [`${posix.dirname(path)}/`, posix.basename(path)];
    if (!this.owners.has(folder) || safeName(filename) !== filename) return undefined;
    const source = { path: todo('the local file'), filename };
    return { calls: [{ action: 'media.upload', url: this.owners.get(folder)?.url, source }] };
  }

  private outOfReach(page: PageSummary): Fault {
    const parent = this.pages.get(parentUrl(page.url));
    const why =
      page.url !== '/' && parent?.live === false
        ? 'below a page that is not public'
        : page.private
          ? 'private'
          : 'not published';
    return {
      rule: 'site/unpublished-link',
      message: `Visitors get a 404 at ${page.url}, which is ${why}.`,
      repair: retarget(todo('a public page')),
    };
  }
}
