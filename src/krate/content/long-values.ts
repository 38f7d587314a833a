/** The head of a "|" or ">" block: its style, and then in either order its indent and what becomes of its end. */
export const BLOCK_HEAD = /^([|>])(?=[+-]?\d?[+-]?(?:\s+#.*)?$)/;

/** A single line break is a space, and each further one stays. */
export function folded(lines: string[]): string {
  return lines
    .map((line) => line.trim())
    .join('\n')
    .replace(/\n+/g, (breaks) => breaks.slice(1) || ' ');
}

/** The text of a block. `lines` are all that follow its head, and `indent` is that of its key. */
export function blockText(head: string, lines: string[], indent: number): string {
  const marks = head.split(/\s/)[0]!;
  const given = /\d/.exec(marks)?.[0];
  const margin = given ? indent + Number(given) : (lines.find((line) => line.trim())?.search(/\S/) ?? 0);
  const text = lines.map((line) => `${line.slice(margin)}\n`).join('');
  const content = text.slice(0, text.search(/(?<!\n)\n*$/));
  // A line that is indented further keeps its breaks.
  const body = head.startsWith('>')
    ? content.replace(/^(\S.*)\n(\n*)(?=\S)/gm, (_all, line: string, blank: string) => line + (blank || ' '))
    : content;
  if (marks.includes('+')) return body + text.slice(content.length);
  return marks.includes('-') || body === '' ? body : `${body}\n`;
}

/** Where a quoted value ends, or -1 when it is never closed. */
export function quoteEnd(text: string): number {
  return /^(?:"(?:[^"\\]|\\[^])*"|'(?:[^']|'')*'(?!'))/.exec(text)?.[0].length ?? -1;
}

/** How many brackets a line opens, less those that it closes. A quote counts only where a value starts. */
export function bracketsOpenedBy(line: string): number {
  const bare = line.replace(/(?<=(?:^|[[{,:]) *)("(?:[^"\\]|\\.)*"|'[^']*')| #.*/g, '');
  return bare.split(/[[{]/).length - bare.split(/[\]}]/).length;
}
