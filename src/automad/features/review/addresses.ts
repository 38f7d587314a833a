import type { PageUrl } from '../../model/document.js';
import type { PageSummary } from '../../model/page-summary.js';
import { endOfChain, pageOfTarget } from '../../model/redirects.js';
import type { PageOutcome, RedirectOutcome } from '../stages/outcome.js';

/** Tells what a visitor finds at an address after the release. */
export class Addresses {
  private readonly live: Map<PageUrl, PageSummary>;

  constructor(pagesAfter: PageSummary[]) {
    this.live = new Map(pagesAfter.flatMap((row) => (row.live ? [[row.url, row]] : [])));
  }

  movedNote({ before, after }: PageOutcome): string {
    const { url, live } = before!;
    return live ? `Was ${url}, which ${this.fateOf(url, after!.url)}` : `Was ${url}`;
  }

  goneNote({ before, after }: PageOutcome): string {
    if (!before!.live) return 'Deleted; it was not public';
    const what = after ? 'Kept, but no longer public' : 'Deleted';
    return this.live.has(before!.url) ? `${what}; its address ${this.fateOf(before!.url)}` : what;
  }

  redirectNote({ url, before }: RedirectOutcome): string {
    return `This address ${this.fateOf(url)}${before ? `. So far it leads to ${before}` : ''}`;
  }

  private fateOf(url: PageUrl, ownPage?: PageUrl): string {
    if (!this.live.has(url)) return 'stops working';
    const end = endOfChain(url, (at) => this.live.get(at)?.redirect);
    if (end === undefined) return 'will send visitors round in a circle';
    if (end === url) return 'will show another page';
    return ownPage && pageOfTarget(end) === ownPage ? 'keeps leading here' : `will lead to ${end}`;
  }
}
