import { mapDocumentTexts } from '../../content/document-texts.js';
import { unmaskableText, unmaskableHtml, unmaskableUrl } from '../../content/mail-masking.js';
import { mapReferences, referencesIn } from '../../content/references/references.js';
import type { Fields } from '../../model/document.js';
import type { AutomadSite } from '../../steps/site.js';
import { withWorkingAnchors } from './anchors.js';
import { type Destination, findNewFiles } from './new-files.js';

/** A whole document is taken although its images have yet to follow, so that it need not be sent twice. */
const WHOLE_DOCUMENT_CHARACTERS = 1500;

function textsIn(fields: Fields): string[] {
  const texts: string[] = [];
  mapDocumentTexts(fields, {}, ({ source }) => (texts.push(source), source));
  return texts;
}

/** Makes the links and files that a write adds work for visitors, or says why they do not. What was stored stays. */
export async function withWorkingReferences(
  site: AutomadSite,
  stored: Fields,
  fields: Fields,
  destination: Destination,
): Promise<{ fields: Fields; notes: string[] }> {
  const notes: string[] = [];
  const oldTexts = new Set(textsIn(stored));
  const oldTargets = new Set(referencesIn(stored).map(({ target }) => target));
  const newText = textsIn(fields)
    .filter((text) => !oldTexts.has(text))
    .join('');
  const files = await findNewFiles(
    site,
    referencesIn(fields).filter(({ target }) => !oldTargets.has(target)),
    { ...destination, lenient: destination.lenient || newText.length > WHOLE_DOCUMENT_CHARACTERS },
    notes,
  );
  const linked = mapReferences(fields, ({ target, written, literal }) => {
    if (oldTargets.has(target)) return undefined;
    const address = files.get(target) ?? written;
    return literal ? address : unmaskableUrl(address);
  });
  const anchored = withWorkingAnchors(stored, linked, notes);
  if (!newText.includes('@')) return { fields: anchored, notes };
  const unmaskable = mapDocumentTexts(anchored, {}, ({ source, role }) => {
    if (oldTexts.has(source) || role === 'code') return source;
    return role === 'attribute' ? unmaskableText(source) : unmaskableHtml(source);
  });
  return { fields: unmaskable, notes };
}
