import type { PlacedText } from '../../content/document-texts.js';
import type { ContentContext } from '../../content/escaping.js';
import { visibleText } from '../../content/visible-text.js';
import type { Fields } from '../../model/document.js';
import { mapPlace, type Place } from './search-scope.js';

export interface SeenText extends PlacedText {
  visible: string;
}

function mapTexts<T>(
  fields: Fields,
  place: Place,
  context: ContentContext,
  map: (text: PlacedText) => T,
): T[] {
  const mapped: T[] = [];
  mapPlace(fields, place, context, (text) => {
    if (text.source) mapped.push(map(text));
    return text.source;
  });
  return mapped;
}

/** The folder store hands out the same `fields` for as long as a file is unchanged. */
const known = new WeakMap<Fields, Partial<Record<Place, string[]>>>();

/** What a visitor sees of each text. Only this is kept, since a large site has half a million. */
export function visibleTextsOf(fields: Fields, place: Place, context: ContentContext): string[] {
  const places = known.get(fields) ?? {};
  known.set(fields, places);
  return (places[place] ??= mapTexts(fields, place, context, visibleText));
}

/** The same texts, each with where it stands. */
export function seenTextsOf(fields: Fields, place: Place, context: ContentContext): SeenText[] {
  const visible = visibleTextsOf(fields, place, context);
  return mapTexts(fields, place, context, (text) => text).map((text, at) => ({
    ...text,
    visible: visible[at]!,
  }));
}
