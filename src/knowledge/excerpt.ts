import type { Passage } from './passages.js';
import { termsOf } from './terms.js';

const ELLIPSIS = '…';

/** The passage that holds most of the matched terms, where a term that is rare on the page counts more. */
function bestPassage(passages: Passage[], matched: Set<string>): number {
  const found = passages.map(({ text }) => new Set(termsOf(text).filter((term) => matched.has(term))));
  const weights = [...matched].map((term) => ({
    term,
    weight: 1 / Math.sqrt(found.filter((terms) => terms.has(term)).length),
  }));
  const scores = found.map((terms) =>
    weights.reduce((sum, { term, weight }) => (terms.has(term) ? sum + weight : sum), 0),
  );
  return scores.indexOf(Math.max(...scores));
}

/** One line of at most `length` characters that shows why the page matched. */
export function excerptOf(passages: Passage[], matched: Set<string>, length: number): string {
  const words = passages
    .slice(bestPassage(passages, matched))
    .flatMap(({ text, isHeading }) => `${text.trim()}${isHeading ? ':' : ''}`.split(/\s+/));
  const firstMatch = words.findIndex((word) => termsOf(word).some((term) => matched.has(term)));
  // A long passage is entered late, so that the match is in the first half of the excerpt.
  let start = Math.max(firstMatch, 0);
  let lead = 0;
  while (start > 0 && lead + words[start - 1]!.length < length / 2) lead += words[--start]!.length + 1;
  const text = (start > 0 ? ELLIPSIS : '') + words.slice(start).join(' ');
  if (text.length <= length) return text;
  const lastSpace = text.lastIndexOf(' ', length - 1);
  return text.slice(0, lastSpace > 0 ? lastSpace : length - 1) + ELLIPSIS;
}
