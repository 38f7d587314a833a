import { ToolError } from '../../common/errors.js';
import { escapeRegExp } from '../../common/find-replace.js';
import { isRecord } from '../../common/records.js';

const MARK = /\[redacted:(\d+)\]/g;

/** How a value may come out of a build or be quoted in JSON. */
function spellingsOf(value: string): string[] {
  const inHtml = value.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
  const inUrl = encodeURIComponent(value.toWellFormed());
  return [value, JSON.stringify(value).slice(1, -1), inHtml, inUrl, value.replaceAll('\n', '\r\n')];
}

/** Hides the values that the policy lists under `redact`. Each has a numbered mark, so that it can be put back. */
export class Masking {
  private readonly numbers = new Map<string, number>();
  private readonly pattern?: RegExp;

  constructor(values: string[]) {
    for (const [index, value] of values.entries())
      if (value.trim()) for (const spelling of spellingsOf(value)) this.numbers.set(spelling, index + 1);
    const longestFirst = [...this.numbers.keys()].sort((a, b) => b.length - a.length);
    // A mark is matched too, so that masking twice changes nothing.
    if (longestFirst.length > 0)
      this.pattern = new RegExp([MARK.source, ...longestFirst.map(escapeRegExp)].join('|'), 'g');
  }

  /** With `keepLines`, a value of several lines leaves as many. */
  text(text: string, keepLines: boolean = false): string {
    if (!this.pattern) return text;
    return text.replace(this.pattern, (found, mark?: string) =>
      mark ? found : `[redacted:${this.numbers.get(found)}]${keepLines ? found.replace(/[^\n]/g, '') : ''}`,
    );
  }

  /** A reply with every text in it masked. */
  value<T>(value: T): T {
    if (!this.pattern) return value;
    if (typeof value === 'string') return this.text(value) as T;
    if (typeof value === 'number')
      return (this.numbers.has(String(value)) ? this.text(String(value)) : value) as T;
    if (Array.isArray(value)) return value.map((item: unknown) => this.value(item)) as T;
    if (!isRecord(value) || value instanceof Date) return value;
    return Object.fromEntries(
      Object.entries(value).map(([key, item]) => [this.text(key), this.value(item)]),
    ) as T;
  }

  /** New text for a file that was read masked, with the values that it had in place of their marks. */
  restore(path: string, former: string, text: string): string {
    if (!this.pattern) return text;
    const hidden = new Map([...former.matchAll(this.pattern)].map(([found]) => [this.text(found), found]));
    return text.replace(MARK, (mark) => {
      const value = hidden.get(mark);
      if (value !== undefined) return value;
      throw new ToolError(
        'VALIDATION',
        `${mark} stands for a hidden value that ${path} does not hold. Leave it out, or move the file that holds it.`,
      );
    });
  }
}
