import { distance } from 'fastest-levenshtein';
import { ToolError } from './errors.js';

const LONGEST_COMPARED = 200;

/** The few candidates that the caller most likely meant, best first. */
export function nearMatches(wanted: string, candidates: Iterable<string>, count: number = 3): string[] {
  const needle = wanted.toLowerCase().slice(0, LONGEST_COMPARED);
  const tolerance = Math.max(2, Math.floor(needle.length / 3));
  const scored: { candidate: string; score: number }[] = [];
  for (const candidate of candidates) {
    const lower = candidate.toLowerCase();
    const edits = distance(needle, lower);
    const score = needle.length > 2 && lower.includes(needle) ? Math.min(edits, tolerance) : edits;
    if (score <= tolerance) scored.push({ candidate, score });
  }
  scored.sort((a, b) => a.score - b.score);
  return scored.slice(0, count).map((entry) => entry.candidate);
}

/** A sentence to append to an error, with a leading space, or nothing. */
export function didYouMean(wanted: string, candidates: Iterable<string>): string {
  const matches = nearMatches(wanted, candidates);
  return matches.length > 0 ? ` Did you mean ${matches.join(' or ')}?` : '';
}

export function named<T extends { name: string }>(items: T[], name: unknown, what: string): T {
  const item = items.find((candidate) => candidate.name === name);
  if (item) return item;
  const names = items.map((candidate) => candidate.name);
  const problem =
    typeof name === 'string' ? `Unknown ${what} "${name}".${didYouMean(name, names)}` : `No ${what} given.`;
  throw new ToolError('VALIDATION', `${problem} Choose from: ${names.join(', ')}.`);
}
