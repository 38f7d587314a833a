import type { Call } from '../../common/call.js';
import { RECENT } from '../backend/documents.js';
import { type PageLocation, relocationOf } from '../model/moves.js';
import { carriedAlong } from './deletions.js';
import { namedPages } from './exposure.js';
import { usersOfPage } from './referrers.js';
import type { Stranded } from './site-step.js';
import type { AutomadSite } from './site.js';

/** The users of a deleted page, without those whose links meet a new page or a redirect at its address. */
export function strandedByDeletion(site: AutomadSite, page: PageLocation, call: Call): Stranded {
  return {
    async find(moves) {
      const rows = await site.backend.listPages(RECENT);
      const live = new Map<string, (typeof rows)[number]>(
        rows.flatMap((row) => (row.live ? [[row.url, row]] : [])),
      );
      const later = moves.map(({ move }) => ({ move, relocation: relocationOf(move) }));
      // A list of a redirect's children is empty.
      return usersOfPage(
        site,
        carriedAlong(page, later),
        call,
        (path, { kind }) => live.has(path) && (kind === 'link' || !live.get(path)!.redirect),
      );
    },
    asks: (users) => `Links or files stop working in ${namedPages(users)}.`,
  };
}
