import { type Fields, sameContent } from '../../model/document.js';
import { followed, type Relinking } from './addresses.js';
import { mapReferences } from './references.js';

/** A version of a document before and after its references followed a move. */
export interface Relinked {
  before: Fields;
  after: Fields;
}

/** Changes the strings of `value`, each with the one at the same place in `other`. */
function zipStrings(value: unknown, other: unknown, change: (text: string, twin: string) => string): unknown {
  if (typeof value === 'string') return typeof other === 'string' ? change(value, other) : value;
  if (typeof value !== 'object' || value === null) return value;
  const entries = Object.entries(value).map(([key, item]) => [
    key,
    zipStrings(item, (other as Fields | undefined)?.[key], change),
  ]);
  return Array.isArray(value) ? entries.map(([, item]) => item) : Object.fromEntries(entries);
}

/**
 * Fields whose references follow a move back. Each text that the move changed, and nobody since, gets its old
 * spelling. `older` are the targets that led to the new address before anything was there, and so stay.
 */
export function relinkedBack(
  fields: Fields,
  relinking: Relinking,
  earlier: Relinked[],
  older: string[],
): Fields {
  const untouched = earlier.find(({ after }) => sameContent(after, fields));
  if (untouched) return sameContent(untouched.before, fields) ? fields : { ...fields, ...untouched.before };
  const spellings = new Map<string, string>();
  for (const { before, after } of earlier)
    zipStrings(after, before, (text, old) => (text === old ? text : (spellings.set(text, old), text)));
  const moved = mapReferences(fields, (reference) =>
    older.includes(reference.target) ? undefined : followed(reference, relinking),
  );
  if (spellings.size === 0) return moved;
  const restored = zipStrings(
    fields,
    moved,
    (text, relinkedText) => spellings.get(text) ?? relinkedText,
  ) as Fields;
  return sameContent(restored, fields) ? fields : restored;
}
