import { ToolError } from '../../common/errors.js';

const DEEPEST_VALUE = 50;

export interface Frontmatter {
  data: Record<string, unknown>;
  body: string;
  /** The lines between the fences, or undefined when the text has none. */
  lines?: string[];
  /** YAML that Krate would not read as its author meant it. */
  problems: { line: number; message: string }[];
}

interface Line {
  number: number;
  indent: number;
  text: string;
}

export const isContent = (line: string): boolean => !/^\s*(#|$)/.test(line);
export const isListItem = (text: string): boolean => /^-( |$)/.test(text);
export const indentOf = (line: string): number => /^[ \t]*/.exec(line)![0].length;

/** The first colon ends a key, with or without a space after it. */
export function splitPair(text: string): [key: string, value: string] | undefined {
  const colon = text.indexOf(':');
  return colon > 0 ? [text.slice(0, colon).trim(), text.slice(colon + 1).trim()] : undefined;
}

/** A value, and the comment after it. Krate sees no comment after a quoted value. */
export function splitComment(raw: string): [value: string, comment: string] {
  const at = /^["']/.test(raw) ? -1 : raw.indexOf(' #');
  const value = at < 0 ? raw : raw.slice(0, at).trimEnd();
  return [value, raw.slice(value.length)];
}

function refuseDepth(depth: number): void {
  if (depth > DEEPEST_VALUE)
    throw new ToolError(
      'VALIDATION',
      `The frontmatter nests deeper than ${DEEPEST_VALUE} levels. Flatten it.`,
    );
}

function flowItems(inner: string): string[] {
  const items = [''];
  let depth = 0;
  for (const [token] of inner.matchAll(/"(?:[^"\\]|\\.)*"?|'[^']*'?|[^"'()[\]{},]+|[^]/g)) {
    if (/^[([{]$/.test(token)) depth++;
    if (/^[)\]}]$/.test(token)) depth = Math.max(0, depth - 1);
    if (token === ',' && depth === 0) items.push('');
    else items[items.length - 1] += token;
  }
  return items.map((item) => item.trim()).filter(Boolean);
}

export function scalarOf(raw: string, depth: number = 0): unknown {
  refuseDepth(depth);
  const [text] = splitComment(raw);
  if (/^".*"$/s.test(text))
    return text.slice(1, -1).replace(/\\(.)/gs, (_, letter: string) => (letter === 'n' ? '\n' : letter));
  if (/^'.*'$/s.test(text)) return text.slice(1, -1).replaceAll("''", "'");
  if (/^(true|false)$/i.test(text)) return text.toLowerCase() === 'true';
  if (/^(null|~)$/i.test(text)) return null;
  if (/^[+-]?[\d.e]+$/i.test(text) && Number.isFinite(Number(text))) return Number(text);
  if (text.startsWith('['))
    return flowItems(text.replace(/^\[|\]$/g, '')).map((item) => scalarOf(item, depth + 1));
  if (!text.startsWith('{')) return text;
  const pairs = flowItems(text.replace(/^\{|\}$/g, ''))
    .map(splitPair)
    .filter((pair) => pair !== undefined);
  return Object.fromEntries(
    pairs.map(([key, value]) => [key.replace(/^(["'])(.*)\1$/, '$2'), scalarOf(value, depth + 1)]),
  );
}

function misreading(raw: string): string | undefined {
  const [text] = splitComment(raw);
  if (/^[|>][+-]?\d?$/.test(text))
    return `Krate reads no "${text[0]}" blocks. Write one quoted line, with \\n for breaks.`;
  if (/^(&[\w-]+( |$)|\*[\w-]+$|!!)/.test(text))
    return 'Krate reads no anchors, aliases or tags. Write the value out, or quote it.';
  if (/^(["']).*\1\s+#[^"']*$/.test(text))
    return 'Krate takes a comment after a quoted value for a part of it. Move the comment to its own line.';
  if (/^".*"$/.test(text) && /\\[^"n]/.test(text.replaceAll('\\\\', '')))
    return 'Krate knows only the escapes \\", \\\\ and \\n. Write the character itself.';
  return undefined;
}

/** Reads the lines of a block as Krate's own small parser does, which differs from YAML in places. */
class BlockReader {
  readonly problems: Frontmatter['problems'] = [];
  private at = 0;

  constructor(private readonly lines: Line[]) {}

  read(): Record<string, unknown> {
    const data = this.map(0, 0);
    const stop = this.lines[this.at];
    if (stop)
      this.report(stop, 'Krate stops reading at a list item that is not indented under its key. Indent it.');
    return data;
  }

  private report({ number }: Line, message: string | undefined): void {
    if (message) this.problems.push({ line: number, message });
  }

  private skip(line: Line): void {
    this.report(line, 'Krate skips this line. Give each value one line, as "key: value".');
  }

  private scalar(line: Line, raw: string): unknown {
    this.report(line, misreading(raw));
    return scalarOf(raw);
  }

  private block(parentIndent: number, depth: number): unknown {
    refuseDepth(depth);
    const next = this.lines[this.at];
    if (!next || next.indent <= parentIndent) return '';
    return isListItem(next.text) ? this.list(next.indent, depth + 1) : this.map(next.indent, depth + 1);
  }

  private map(indent: number, depth: number): Record<string, unknown> {
    const pairs: [string, unknown][] = [];
    for (let line; (line = this.lines[this.at]) && line.indent >= indent && !isListItem(line.text);) {
      this.at++;
      const [key, raw] = (line.indent === indent && splitPair(line.text)) || [];
      if (key === undefined) this.skip(line);
      else pairs.push([key, raw ? this.scalar(line, raw) : this.block(indent, depth)]);
    }
    return Object.fromEntries(pairs);
  }

  private list(indent: number, depth: number): unknown[] {
    const items: unknown[] = [];
    for (
      let line;
      (line = this.lines[this.at]) &&
      (line.indent > indent || (line.indent === indent && isListItem(line.text)));
    ) {
      const raw = line.text.slice(1).trim();
      const opensBlock = line.indent === indent && (isListItem(raw) || /^[^:[\]{}()"' ]+ *:/.test(raw));
      // What follows the dash is the first line of the item's own block.
      if (opensBlock) this.lines[this.at] = { ...line, indent: indent + 2, text: raw };
      else this.at++;
      if (line.indent > indent) this.skip(line);
      else items.push(raw && !opensBlock ? this.scalar(line, raw) : this.block(indent, depth));
    }
    return items;
  }
}

/** `lines` start at line 2 of their file. */
function readBlock(lines: string[]): Pick<Frontmatter, 'data' | 'problems'> {
  const reader = new BlockReader(
    lines.flatMap((line, index) =>
      isContent(line) ? { number: index + 2, indent: indentOf(line), text: line.trim() } : [],
    ),
  );
  return { data: reader.read(), problems: reader.problems };
}

/** Whether a person would say that the text starts with frontmatter. */
export function looksLikeFrontmatter(text: string): boolean {
  return /^---[ \t]*(\r\n?|\n)(#.*(\r\n?|\n))*[\w-]+:/.test(text.trimStart());
}

function unread(text: string, message: string | undefined): Frontmatter {
  return { data: {}, body: text, problems: message ? [{ line: 1, message }] : [] };
}

export function readFrontmatter(text: string): Frontmatter {
  const opening = /^[ \t]*---[ \t\r]*\n/.exec(text)?.[0];
  if (!opening) {
    const message =
      'Krate reads this frontmatter as text. Put "---" on the very first line, and end lines with LF or CRLF.';
    return unread(text, looksLikeFrontmatter(text) ? message : undefined);
  }
  const closing = /\n[ \t]*---[ \t\r]*(\n|$)/.exec(text);
  if (!closing)
    return unread(
      text,
      'The frontmatter has no closing "---" line, so Krate reads it as text. Add that line.',
    );
  const lines = text
    .slice(opening.length, closing.index + 1)
    .split('\n')
    .slice(0, -1);
  return { ...readBlock(lines), lines, body: text.slice(closing.index + closing[0].length) };
}
