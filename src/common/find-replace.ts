import { distance } from 'fastest-levenshtein';
import { ToolError } from './errors.js';

const LONGEST_PROBE = 120;
const SEED_LENGTH = 4;
const MOST_CANDIDATES = 2000;

export interface Edit {
  find: string;
  replace: string;
  all?: boolean;
}

export function escapeRegExp(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
}

/** The stretch of `text` that is most like `wanted`, for an error that shows what is really there. */
export function nearestText(text: string, wanted: string): string | undefined {
  const probe = wanted.slice(0, LONGEST_PROBE).toLowerCase();
  const haystack = text.toLowerCase();
  const starts = new Set<number>();
  const seedLength = Math.min(SEED_LENGTH, Math.ceil(probe.length / 3));
  for (let offset = 0; seedLength > 0 && offset + seedLength <= probe.length; offset += seedLength) {
    const seed = probe.slice(offset, offset + seedLength);
    let at = haystack.indexOf(seed);
    for (let hits = 0; at >= 0 && hits < MOST_CANDIDATES; hits++, at = haystack.indexOf(seed, at + 1)) {
      starts.add(Math.max(0, at - offset));
    }
  }
  let best = { start: -1, edits: probe.length / 2 };
  for (const start of starts) {
    const edits = distance(probe, haystack.slice(start, start + probe.length));
    if (edits < best.edits) best = { start, edits };
  }
  return best.start < 0
    ? undefined
    : text.slice(Math.max(0, best.start - 20), best.start + probe.length + 20);
}

/** Refuses an edit that matches nothing, or more than once without leave. `allFlag` names that leave. */
export function checkMatchCount(
  count: number,
  edit: Edit,
  text: string,
  place: string,
  allFlag: string,
): void {
  if (count === 0) {
    const nearest = nearestText(text, edit.find);
    const hint = nearest
      ? `The nearest text is ${JSON.stringify(nearest)}.`
      : 'Read it and copy the text exactly.';
    throw new ToolError('NOT_FOUND', `"find" does not occur in ${place}. ${hint}`);
  }
  if (count > 1 && !edit.all) {
    throw new ToolError(
      'VALIDATION',
      `"find" occurs ${count} times in ${place}. Add surrounding text, or pass ${allFlag}: true.`,
    );
  }
}

/** Literal find and replace. A line break in `find` matches LF and CRLF alike. */
export function findAndReplace(
  text: string,
  edit: Edit,
  place: string,
  allFlag: string,
): { text: string; count: number } {
  const find = edit.find.replaceAll('\r\n', '\n');
  const parts = find === '' ? [text] : text.replaceAll('\r\n', '\n').split(find);
  checkMatchCount(parts.length - 1, edit, text, place, allFlag);
  // The parts are cut from the text itself, so that each keeps the line endings that it had.
  let position = 0;
  const take = ({ length }: string): string => {
    const start = position;
    for (let taken = 0; taken < length; taken++) position += text.startsWith('\r\n', position) ? 2 : 1;
    return text.slice(start, position);
  };
  const kept = parts.map((part, index) => {
    if (index > 0) take(find);
    return take(part);
  });
  return { text: kept.join(edit.replace), count: parts.length - 1 };
}
