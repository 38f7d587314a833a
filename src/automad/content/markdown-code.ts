import { ToolError } from '../../common/errors.js';
import { atomsOf, standsAlone } from './inline-html.js';

const FENCE = /^[ \t>]*(?:(?:[-*+]|\d+[.)])[ \t]+)?(`{3,}(?![^`]*`)|~{3,})/;
const LIST_ITEM = /^ {0,3}(?:[-*+]|\d+[.)])\s/;

export function blank(text: string): string {
  return text.replace(/[^\n]/g, ' ');
}

function depthChange(line: string): number {
  const tags = atomsOf(line, 'once').filter(({ kind, source }) => kind === 'tag' && !standsAlone(source));
  return tags.reduce((depth, { source }) => depth + (source.startsWith('</') ? -1 : 1), 0);
}

/** An indented line is code after a blank one, but not in a list, nor, for Automad, inside an element. */
export function withoutCodeBlocks(text: string): string {
  let fence: string | undefined;
  let [mayStartCode, isInList, openElements] = [true, false, 0];
  return text.replace(/.*(?:\r?\n|$)/g, (line) => {
    const mark = FENCE.exec(line)?.[1];
    if (fence || mark) {
      fence = fence ? (mark?.startsWith(fence) ? undefined : fence) : mark;
      return blank(line);
    }
    const isIndented = /^(?: {4}|\t)/.test(line);
    if (isIndented && mayStartCode && !isInList && openElements <= 0) return blank(line);
    if (/^\S/.test(line)) isInList = LIST_ITEM.test(line) || (isInList && !mayStartCode);
    if (openElements > 0 || line.startsWith('<')) openElements += depthChange(line);
    mayStartCode = line.trim() === '';
    return line;
  });
}

/** A code span ends at the next run of as many backticks in its paragraph. */
function withoutCodeSpans(paragraph: string): string {
  const runs = [...paragraph.matchAll(/(?<!\\)`+/g)];
  const partners: (number | undefined)[] = [];
  const nextOfLength = new Map<number, number>();
  for (let at = runs.length - 1; at >= 0; at--) {
    partners[at] = nextOfLength.get(runs[at]![0].length);
    nextOfLength.set(runs[at]![0].length, at);
  }
  let kept = '';
  for (let at = 0; at < runs.length; at = (partners[at] ?? at) + 1) {
    const [open, close] = [runs[at]!, runs[partners[at] ?? -1]];
    if (close)
      kept +=
        paragraph.slice(kept.length, open.index) +
        blank(paragraph.slice(open.index, close.index + close[0].length));
  }
  return kept + paragraph.slice(kept.length);
}

/** Markdown with spaces in place of its code blocks and code spans. */
export function withoutCode(markdown: string): string {
  return withoutCodeBlocks(markdown.replace(/^\uFEFF/, ' '))
    .split(/(\n[ \t\r]*\n)/)
    .map(withoutCodeSpans)
    .join('');
}

/** Text that was escaped for JSON once too often has no line breaks, and would all be one paragraph or heading. */
export function refuseSpeltBreaks(name: string, markdown: string, stored: () => string): void {
  const line = markdown.trim();
  if (line.includes('\n') || !line.includes('\\n') || /^(::|\$\$|<(script|pre))/.test(line)) return;
  const isSpelt = /(?<!\\)(?:\\n(?:\\r)?\\n|\\n(?:[-*>#]+|\d+\.) |\\n[|<A-Z]|^#+ [^\\]*\\n[^a-z])/;
  if (!isSpelt.test(withoutCodeSpans(line)) || stored().includes('\\\\n')) return;
  throw new ToolError(
    'VALIDATION',
    `${name} has the two characters \\n where its line breaks should be: it was escaped twice. Send real line breaks. To show a backslash, write \\\\.`,
  );
}
