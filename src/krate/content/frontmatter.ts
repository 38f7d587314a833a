import { ToolError } from '../../common/errors.js';
import { BLOCK_HEAD, blockText, bracketsOpenedBy, folded, quoteEnd } from './long-values.js';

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
  if (BLOCK_HEAD.test(text))
    return `Krate reads no "${text[0]}" blocks before 0.5. Write one quoted line, with \\n for breaks.`;
  if (/^["']/.test(text) && quoteEnd(text) < 0) return 'The quote is never closed. Close it.';
  if (/^[[{]/.test(text) && bracketsOpenedBy(text) > 0)
    return 'The bracket is never closed. Close it, or quote the value.';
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

  private readonly lines: Line[];

  /** `all` start at line 2 of their file. Before 0.5, Krate reads no value that takes several of them. */
  constructor(
    private readonly all: string[],
    private readonly legacy: boolean,
  ) {
    this.lines = all.flatMap((line, index) =>
      isContent(line) ? { number: index + 2, indent: indentOf(line), text: line.trim() } : [],
    );
  }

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
    if (!this.legacy && BLOCK_HEAD.test(raw))
      return blockText(
        raw,
        this.take(line, (next) => !next.trim() || indentOf(next) > line.indent),
        line.indent,
      );
    const whole = this.legacy ? raw : this.wrapped(line, raw);
    this.report(line, misreading(whole));
    return scalarOf(whole);
  }

  /** A value with the lines that continue it, as one line. */
  private wrapped(line: Line, raw: string): string {
    const goesOn = (next: string): boolean => !next.trim() || indentOf(next) > line.indent;
    if (/^[[{]/.test(raw)) {
      let open = bracketsOpenedBy(raw);
      const isInside = (next: string): boolean =>
        open > 0 &&
        (goesOn(next) || /^\s*[\]}]/.test(next)) &&
        Number.isFinite((open += bracketsOpenedBy(next)));
      return [raw, ...this.take(line, isInside)]
        .map((part) => part.replace(/ #[^"']*$/, '').trim())
        .join(' ');
    }
    if (!/^["']/.test(raw)) {
      const rest = this.take(
        line,
        (next) => !next.trim() || (goesOn(next) && isContent(next) && !/:(\s|$)/.test(next)),
      );
      return rest.some(isContent) ? folded([raw, ...rest].map((part) => splitComment(part)[0])).trim() : raw;
    }
    const text = quoteEnd(raw) < 0 ? folded([raw, ...this.take(line, goesOn)]).trim() : raw;
    const end = quoteEnd(text);
    if (end < 0) return text;
    if (!/^(\s+#.*)?$/s.test(text.slice(end)))
      this.report(line, 'Text follows the closing quote. Quote the whole value.');
    return text.slice(0, end);
  }

  /** The lines after `line` for as long as they pass the test. They are not read again. */
  private take({ number }: Line, test: (line: string) => boolean): string[] {
    const taken: string[] = [];
    for (
      let next;
      (next = this.all[number - 1 + taken.length]?.replace(/\r$/, '')) !== undefined && test(next);
    )
      taken.push(next);
    while ((this.lines[this.at]?.number ?? Infinity) <= number + taken.length) this.at++;
    return taken;
  }

  private block(parentIndent: number, depth: number): unknown {
    refuseDepth(depth);
    const next = this.lines[this.at];
    if (!next || next.indent <= parentIndent) return '';
    if (
      !this.legacy &&
      !isListItem(next.text) &&
      (/^["'[{]/.test(next.text) ? !/^(["']).*\1:/.test(next.text) : !splitPair(next.text))
    ) {
      this.at++;
      return this.scalar({ ...next, indent: parentIndent }, next.text);
    }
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

/** Whether a person would say that the text starts with frontmatter. */
export function looksLikeFrontmatter(text: string): boolean {
  return /^---[ \t]*(\r\n?|\n)(#.*(\r\n?|\n))*[\w-]+:/.test(text.trimStart());
}

function unread(text: string, message: string | undefined): Frontmatter {
  return { data: {}, body: text, problems: message ? [{ line: 1, message }] : [] };
}

export function readFrontmatter(text: string, legacy: boolean = false): Frontmatter {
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
  const reader = new BlockReader(lines, legacy);
  return {
    data: reader.read(),
    problems: reader.problems,
    lines,
    body: text.slice(closing.index + closing[0].length),
  };
}
