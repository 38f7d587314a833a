import { type LocatedText, COMMENT_MARK, type Span } from './located-text.js';
import type { Role } from './kinds.js';

export interface ListItem {
  text: string;
  /** The index of the original item that this one is, or replaces. */
  from?: number;
}

export interface Layout {
  role: Role;
  /** The indentation of the line on which the list's owner starts, and one step more. */
  indent: string;
  inner: string;
}

/** What surrounds an original item and stays with it: comments, blank lines and its comma. */
interface Surroundings {
  lead: string;
  beforeComma: string;
  hasComma: boolean;
  trailingComment: string;
}

const TRAILING_COMMENT = new RegExp(`^[ \\t${COMMENT_MARK}]*${COMMENT_MARK}(?=[ \\t]*\\r?\\n)`);
/** These comments apply to the file, and only while they come first. */
const FILE_MARK = /^#!|\/\/\s*@(server|runtime|static|client)\b/;

const usesCommas = (role: Role): boolean => !['statement', 'attribute', 'child'].includes(role);

export function indentAt(text: string, offset: number): string {
  const pattern = /[ \t]*/y;
  pattern.lastIndex = offset === 0 ? 0 : text.lastIndexOf('\n', offset - 1) + 1;
  return pattern.exec(text)![0];
}

/** A list that has no original to follow. */
export function newList(texts: string[], { role, indent, inner }: Layout): string {
  if (texts.length === 0) return '';
  if (role === 'attribute') return ` ${texts.join(' ')}`;
  if (role === 'property' || role === 'named') return ` ${texts.join(', ')} `;
  if (usesCommas(role)) return texts.join(', ');
  if (role === 'child' && !texts.every((text) => text.startsWith('<'))) return texts.join('');
  return `${texts.map((text) => `\n${inner}${text}`).join('')}\n${indent}`;
}

function surroundingsOf(
  { text, masked }: LocatedText,
  [start, end]: Span,
  spans: Span[],
  role: Role,
): { parts: Surroundings[]; tail: string } {
  let position = start;
  const parts = spans.map(([from, to], index) => {
    const lead = text.slice(position, from);
    const gap = masked.slice(to, spans[index + 1]?.[0] ?? end);
    const comma = usesCommas(role) ? gap.indexOf(',') : -1;
    const comment = TRAILING_COMMENT.exec(gap.slice(comma + 1))?.[0] ?? '';
    position = to + comma + 1 + comment.length;
    return {
      lead,
      beforeComma: text.slice(to, to + Math.max(comma, 0)),
      hasComma: comma >= 0,
      trailingComment: text.slice(position - comment.length, position),
    };
  });
  return { parts, tail: text.slice(position, end) };
}

/** Where the text before the first item stops being the list's and starts to describe that item. */
function endOfHead(lead: string, isFile: boolean): number {
  if (isFile && FILE_MARK.test(lead)) return lead.length;
  const lastParagraph = lead.split(/\n[ \t]*\r?\n/).at(-1)!;
  const splitsComment = lastParagraph.split('*/').length > lastParagraph.split('/*').length;
  return lead.length - (splitsComment ? lead : lastParagraph).trimStart().length;
}

/** The text between a list's brackets after an edit. Comments stay, those of removed items too. */
export function editedList(
  document: LocatedText,
  span: Span,
  spans: Span[],
  items: ListItem[],
  layout: Layout,
): string {
  const { text } = document;
  const { role } = layout;
  const { parts, tail } = surroundingsOf(document, span, spans, role);
  const [first, last] = [parts[0]!, parts.at(-1)!];
  const onLines = role === 'statement' || last.lead.includes('\n');
  const separator = onLines ? `\n${indentAt(text, spans.at(-1)![0])}` : role === 'child' ? '' : ' ';
  const head = first.lead.slice(0, endOfHead(first.lead, span[0] === 0));
  first.lead = separator + first.lead.slice(head.length);

  const pieces: string[] = [];
  let inLineComment = false;
  const add = (piece: string, isComment: boolean = false): void => {
    if (piece === '') return;
    pieces.push(inLineComment && !/^[ \t]*\r?\n/.test(piece) ? `\n${piece}` : piece);
    inLineComment = isComment && piece.slice(piece.lastIndexOf('\n') + 1).includes('//');
  };
  let started = false;
  const addGap = (gap: string, isComment?: boolean): void => {
    add(started ? gap : gap.trimStart(), isComment);
    started = true;
  };
  const kept = new Set(items.map(({ from }) => from));
  let passed = 0;
  const addOrphanedComments = (until: number): void => {
    for (; passed < until; passed++) {
      const { lead, beforeComma, trailingComment } = parts[passed]!;
      const after = (beforeComma + trailingComment).trimEnd();
      if (kept.has(passed)) continue;
      if (lead.trim()) addGap(lead.trimEnd(), true);
      if (after) addGap(separator + after.trimStart(), true);
    }
  };
  // A line break beside a text would swallow the space at that end of it.
  const touchesSpace = (index: number): boolean =>
    role === 'child' && Boolean(items[index - 1]?.text.endsWith(' ') || items[index]?.text.startsWith(' '));

  if (!touchesSpace(0)) add(head);
  for (const [index, item] of items.entries()) {
    const own = item.from === undefined ? undefined : parts[item.from];
    addOrphanedComments(item.from ?? 0);
    addGap(touchesSpace(index) ? '' : (own?.lead ?? separator));
    add(item.text);
    add(own?.beforeComma ?? '');
    if (usesCommas(role) && (index < items.length - 1 || last.hasComma)) add(',');
    add(own?.trailingComment ?? '', true);
  }
  addOrphanedComments(parts.length);
  if (!touchesSpace(items.length)) add(tail);
  if (inLineComment) add('\n');
  const edited = pieces.join('');
  return items.length === 0 && edited.trim() === '' ? (role === 'attribute' ? tail : '') : edited;
}
