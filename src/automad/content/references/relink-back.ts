import { type Fields, sameContent } from '../../model/document.js';
import { followed, type Relinking } from './addresses.js';
import { mapReferences, type Reference, referencesIn } from './references.js';

/** A version of a document before and after its references followed a move. */
export interface Relinked {
  before: Fields;
  after: Fields;
}

/** Returns a function that names each reference in turn by its block and its target, which most edits leave alone. */
function namer(): (reference: Reference) => string {
  const counts = new Map<string, number>();
  return ({ holder, target }) => {
    const name = `${holder} ${target}`;
    return `${name} ${counts.set(name, (counts.get(name) ?? 0) + 1).get(name)}`;
  };
}

/** Each reference as it was, by the name that it has afterwards. */
export function referencesByName({ before, after }: Relinked): Map<string, Reference> {
  const old = referencesIn(before);
  return new Map(
    referencesIn(after)
      .map(namer())
      .flatMap((name, index) => (old[index] ? [[name, old[index]] as const] : [])),
  );
}

/**
 * Fields whose references follow a move back. Those that the move changed get their old spelling. `older` names
 * those that led to the new address before anything was there, and so stay.
 */
export function relinkedBack(
  fields: Fields,
  relinking: Relinking,
  earlier: Relinked[],
  older: string[],
): Fields {
  const untouched = earlier.find(({ after }) => sameContent(after, fields));
  if (untouched) return sameContent(untouched.before, fields) ? fields : { ...fields, ...untouched.before };
  const known = new Map(earlier.flatMap((version) => [...referencesByName(version)]));
  const nameOf = namer();
  return mapReferences(fields, (reference) => {
    const name = nameOf(reference);
    return known.get(name)?.written ?? (older.includes(name) ? undefined : followed(reference, relinking));
  });
}
