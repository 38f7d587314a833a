import { structuredPatch } from 'diff';

const CONTEXT_LINES = 2;
/** The search for a minimal diff is quadratic in this; past it, the text is shown as replaced whole. */
const MOST_CHANGED_LINES = 2000;

/** One thing that a step changes: a text, whose undefined side does not exist, or an event told in a line. */
export type Difference = { path: string; before?: string; after?: string } | { event: string };

export interface TextDiff {
  diff: string;
  added: number;
  removed: number;
}

interface Hunk {
  oldStart: number;
  oldLines: number;
  newStart: number;
  newLines: number;
  lines: string[];
}

function markedLines(text: string, mark: string): string[] {
  return text === ''
    ? []
    : text
        .replace(/\n$/, '')
        .split('\n')
        .map((line) => mark + line);
}

function wholeReplacement(before: string, after: string): Hunk {
  const removed = markedLines(before, '-');
  const added = markedLines(after, '+');
  return {
    oldStart: 1,
    oldLines: removed.length,
    newStart: 1,
    newLines: added.length,
    lines: [...removed, ...added],
  };
}

function range(start: number, lines: number): string {
  return `${lines === 0 ? start - 1 : start},${lines}`;
}

/** A unified diff. An undefined side is a file that does not exist. Equal texts give an empty diff. */
export function unifiedDiff(path: string, before: string | undefined, after: string | undefined): TextDiff {
  if (before === after) return { diff: '', added: 0, removed: 0 };
  const options = { context: CONTEXT_LINES, maxEditLength: MOST_CHANGED_LINES };
  const patch = structuredPatch('', '', before ?? '', after ?? '', '', '', options);
  const hunks = patch?.hunks ?? [wholeReplacement(before ?? '', after ?? '')];
  const name = path.replace(/^\//, '');
  const lines = hunks.flatMap((hunk) => [
    `@@ -${range(hunk.oldStart, hunk.oldLines)} +${range(hunk.newStart, hunk.newLines)} @@`,
    ...hunk.lines,
  ]);
  const from = before === undefined ? '/dev/null' : `a/${name}`;
  const to = after === undefined ? '/dev/null' : `b/${name}`;
  return {
    diff: `${[`--- ${from}`, `+++ ${to}`, ...lines].join('\n')}\n`,
    added: lines.filter((line) => line.startsWith('+')).length,
    removed: lines.filter((line) => line.startsWith('-')).length,
  };
}

export function diffText(differences: Difference[]): string {
  return differences
    .map((one) => ('event' in one ? `${one.event}\n` : unifiedDiff(one.path, one.before, one.after).diff))
    .join('');
}

/** Cuts a diff that is too long for a reply, and says how much is missing. */
export function clipDiff(diff: string, characters: number): string {
  if (diff.length <= characters) return diff;
  const hiddenLines = diff.slice(characters).split('\n').length;
  return `${diff.slice(0, characters)}\n[${hiddenLines} more lines not shown]\n`;
}
