import { escapeRegExp } from '../../common/find-replace.js';
import { mentions } from '../content/references/automad-rewriting.js';
import { targetsIn } from '../content/references/references.js';
import { currentFields, type DocumentRef, hidesPublished, textOf } from '../model/document.js';
import { newPaths, oldPaths, type PageMove, refAfter, relocationOf } from '../model/moves.js';
import type { DocumentChange } from './document-change.js';
import { linksBehindDraft } from './links-behind-draft.js';
import type { PlacedDocument } from './referrers.js';
import type { AutomadSite } from './site.js';

/** Whether rendered HTML has one of these paths anywhere. A closing tag is no mention of /p. */
function shows(html: string, paths: string[]): boolean {
  return new RegExp(`(?<!<)(?:${paths.map(escapeRegExp).join('|')})(?![\\w-])`, 'i').test(html);
}

function withoutAddresses(html: string): string {
  return html.replace(/<[a-z][^<>]*>/gi, (tag) =>
    tag.replace(/\s(href|src|srcset|image|poster|action)="[^"]*"/g, ''),
  );
}

/**
 * Picks the documents that Automad may rewrite by itself during a move: those in which it would change links only,
 * and which it could change back. That is quicker, and the only way to a published version behind someone's draft.
 * All others get a shield. `carried` names documents by where they are before the move.
 */
export async function automadsShare(
  site: AutomadSite,
  documents: PlacedDocument[],
  steps: DocumentChange[],
  { move, takesMentions }: { move: PageMove; takesMentions?: boolean },
): Promise<{ carried: DocumentRef[]; behindDrafts: DocumentRef[] }> {
  const relocation = relocationOf(move);
  const [from, to] = [oldPaths(relocation), newPaths(relocation)];
  const wanted = new Map(steps.map(({ ref, after }) => [ref, currentFields(after)]));
  // Automad rewrites the components that a page embeds along with it, shielded or not.
  const components = documents.find(({ ref }) => ref === 'components');
  const guardsComponents =
    components && (components.draft !== undefined || mentions(components.fields, from));
  const carried: DocumentRef[] = [];
  const behindDrafts: DocumentRef[] = [];
  for (const document of documents) {
    const { ref, fields, draft, published } = document;
    const next = wanted.get(refAfter(ref, move));
    const rendered = hidesPublished(document) ? await site.backend.renderedVersions(ref, fields) : undefined;
    const html = rendered && Object.values(rendered.published).map(textOf).join('\n');
    if (hidesPublished(document) && (await linksBehindDraft(site, document, rendered, move)))
      behindDrafts.push(refAfter(ref, move));
    const onlyLinks = next && mentions(fields, from) && !mentions(next, from) && !mentions(fields, to);
    // Automad gives a page that was never published an empty version, which answers 500.
    const publishedIsSafe = !draft
      ? published !== undefined
      : html !== undefined && !shows(html, to) && (takesMentions || !shows(withoutAddresses(html), from));
    const reachesComponents =
      ref === 'components' || (guardsComponents && targetsIn(fields, 'component').length > 0);
    if (onlyLinks && publishedIsSafe && !reachesComponents) carried.push(ref);
  }
  return { carried, behindDrafts };
}
