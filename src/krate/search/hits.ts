import { ToolError } from '../../common/errors.js';
import { REPLY_CHARACTERS } from '../../common/paging.js';

const LONGEST_LINE = 200;
const MOST_CONTEXT = 10;
const HITS = { usual: 100, most: 500 };

export interface Hit {
  path: string;
  /** Both start at 1. */
  line: number;
  col: number;
  text: string;
  /** The lines around it, its own included. */
  context?: string[];
}

export interface Paging {
  context?: number;
  limit?: number;
  cursor?: string;
}

export interface MoreHits {
  count: number;
  truncated: boolean;
  nextCursor?: string;
}

/** The part of a long line around a column. */
function clipped(line: string, column: number = 0): string {
  if (line.length <= LONGEST_LINE) return line;
  const start = Math.max(0, Math.min(column - LONGEST_LINE / 4, line.length - LONGEST_LINE));
  return `${start > 0 ? '…' : ''}${line.slice(start, start + LONGEST_LINE).toWellFormed()}${start + LONGEST_LINE < line.length ? '…' : ''}`;
}

/** Collects one page of hits, and says when it is full, so that the search can stop there. */
export class HitPage<Extra extends object = object> {
  readonly hits: (Hit & Extra)[] = [];
  isFull = false;
  private readonly start: number;
  private readonly limit: number;
  private readonly context: number;
  private seen = 0;
  private size = 0;

  constructor({ context = 0, limit, cursor = '0' }: Paging) {
    if (!/^\d+$/.test(cursor))
      throw new ToolError('VALIDATION', 'cursor must be the nextCursor of the last reply.');
    this.start = Number(cursor);
    this.limit = limit && limit > 0 ? Math.min(limit, HITS.most) : HITS.usual;
    this.context = Math.max(0, Math.min(context, MOST_CONTEXT));
  }

  /** `line` and `column` count from 0. */
  add(path: string, lines: string[], line: number, column: number, extra: Extra): void {
    if (this.seen++ < this.start) return;
    this.isFull ||= this.hits.length === this.limit || this.size > REPLY_CHARACTERS;
    if (this.isFull) return;
    const around = lines.slice(Math.max(0, line - this.context), line + this.context + 1);
    const hit = {
      path,
      line: line + 1,
      col: column + 1,
      ...extra,
      text: clipped(lines[line]!, column),
      context: this.context > 0 ? around.map((other) => clipped(other)) : undefined,
    };
    this.size += JSON.stringify(hit).length;
    this.hits.push(hit);
  }

  more(): MoreHits {
    const count = this.hits.length;
    return {
      count,
      truncated: this.isFull,
      nextCursor: this.isFull ? String(this.start + count) : undefined,
    };
  }
}

export function linesOf(text: string): string[] {
  return text.replace(/\r?\n$/, '').split(/\r?\n/);
}

/** Turns rising offsets into a line and a column, both from 0, in one pass over the text. */
export function positionsIn(text: string): (offset: number) => [line: number, column: number] {
  let [line, start, end] = [0, 0, text.indexOf('\n')];
  return (offset) => {
    for (; end >= 0 && end < offset; end = text.indexOf('\n', start)) [line, start] = [line + 1, end + 1];
    return [line, offset - start];
  };
}
