import { ToolError } from '../../../common/errors.js';
import { firstFew } from '../../../common/paging.js';
import type { Outcome } from '../stages/outcome.js';
import type { Layout } from './pairing.js';
import type { PageCopy } from './site-copy.js';

/** The page, or the nearest one above it, that keeps visitors out. */
function barrierOf(page: PageCopy | undefined): PageCopy | undefined {
  return !page || page.isClosed ? page : barrierOf(page.parent);
}

/**
 * A page below a private or unpublished one has no mark of its own, so a merge that brings it without that parent
 * would show visitors what neither site has shown them.
 */
export function refuseExposure(layout: Layout, { pages }: Outcome): void {
  const opened = new Set(
    pages.flatMap(({ before, after }) => (after?.live && !before?.live ? after.url : [])),
  );
  const exposed = [...layout].flatMap(([{ source }, { url }]) => {
    const barrier = opened.has(url) && barrierOf(source);
    return barrier ? `${url} (behind ${barrier.url} in the source)` : [];
  });
  if (exposed.length === 0) return;
  throw new ToolError(
    'CONFLICT',
    `Pages that neither site shows to visitors would become public, so nothing was written: ${firstFew(exposed)!.join('; ')}. Make those pages private in the source, or give them a parent that is public on both sites or on neither. A wider url may bring that parent along.`,
  );
}
