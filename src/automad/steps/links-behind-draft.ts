import { relinked } from '../content/references/addresses.js';
import { type Fields, sameValue, textOf } from '../model/document.js';
import { holdsBlocks } from '../model/field-kinds.js';
import { locationAfter, type PageMove, relocationOf } from '../model/moves.js';
import type { PlacedDocument } from './referrers.js';
import type { AutomadSite } from './site.js';

/**
 * Whether the published version that a draft hides has references of its own which a move concerns. A field that
 * renders alike in both is judged by the draft, because shared values, components and lists show through in it.
 */
export async function linksBehindDraft(
  { backend }: AutomadSite,
  { fields, origin }: PlacedDocument,
  rendered: { published: Fields; draft: Fields } | undefined,
  move: PageMove,
): Promise<boolean> {
  const relinking = {
    relocation: relocationOf(move),
    before: origin,
    after: origin && locationAfter(origin, move),
    site: await backend.addresses(),
  };
  const concerns = (some: Fields): boolean => relinked(some, relinking) !== some;
  return Object.keys({ ...fields, ...rendered?.published }).some((name) => {
    const inDraft = concerns({ [name]: fields[name] });
    const shown = rendered?.published[name];
    if (shown === undefined || sameValue(shown, rendered?.draft[name])) return inDraft;
    if (!holdsBlocks(name)) return concerns({ [name]: shown });
    const code = textOf(shown);
    // A resized image does not tell which file it was made of.
    if (inDraft && code.includes('/cache/')) return true;
    return concerns({ [name]: { blocks: [{ type: 'raw', data: { code } }] } });
  });
}
