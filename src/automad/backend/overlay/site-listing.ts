import type { PageUrl } from '../../model/document.js';
import type { PageSummary } from '../../model/page-summary.js';
import { parentUrl } from '../../model/page-urls.js';

interface Branch {
  row: PageSummary;
  children?: Branch[];
}

function addAll({ row, children }: Branch, rows: PageSummary[]): void {
  rows.push(row);
  if (children) for (const child of children) addAll(child, rows);
}

/** The list of a site's pages, with quick ways to one page and to what is below it. */
export class SiteListing {
  private readonly branches = new Map<PageUrl, Branch>();

  constructor(readonly rows: PageSummary[]) {
    for (const row of rows) {
      const branch = { row };
      const parent = this.branches.get(parentUrl(row.url));
      if (parent) (parent.children ??= []).push(branch);
      this.branches.set(row.url, branch);
    }
  }

  row(url: PageUrl): PageSummary | undefined {
    return this.branches.get(url)?.row;
  }

  /** Undefined for a page that is not listed. */
  children(url: PageUrl): PageSummary[] | undefined {
    const branch = this.branches.get(url);
    return branch && (branch.children ?? []).map(({ row }) => row);
  }

  /** Adds a page and all below it to a list, in tree order. */
  addBranch(url: PageUrl, rows: PageSummary[]): void {
    const branch = this.branches.get(url);
    if (branch) addAll(branch, rows);
  }
}
