import { standsAlone, TAG, tagName } from './inline-html.js';

// Markdown ends an HTML block at the first blank line. Here it goes on until its elements are closed.

const CODE =
  String.raw`^ {0,3}(?<fence>\`{3,}|~{3,})[^]*?(?:^ {0,3}\k<fence>|(?![^]))|\`[^\`\n]{1,200}\``.replaceAll(
    '\\`',
    '`',
  );
const OPAQUE = String.raw`<!--[^]*?(?:-->|(?![^]))|<(?<name>script|style|pre|textarea|form|svg)(?=[\s>])[^]*?(?:</\k<name>\s*>|(?![^]))`;
const MARKUP = new RegExp(`${CODE}|(?<opaque>${OPAQUE})|(?<tag>${TAG})`, 'gim');
const ENDS_BLOCK = /^<(?:\/(?:p|div|h\d|[ou]l|table|details|figure|blockquote|iframe)>|img\s|hr\b)/i;
const END_IS_OPTIONAL = /^(p|li|d[dt]|t[dhr]|t(head|body|foot)|option|colgroup|head)$/;
/** Lines that Markdown takes for a paragraph: blocks in an inline wrapper, a paste, and a widget on one line. */
const STARTS = [
  /^(?:<(?:a|b|span|font|meta)\b[^<>]*>[ \t]*){1,9}<(?:p|div|h[1-6]|[ou]l|table)[\s>]/i,
  /^<(?:b|span|meta)\b[^<>]*(?:docs-internal-guid|mso-|orphans:|charset)/i,
  /^<(?!am-inline)(?:\w+-[\w-]+|video|audio|svg|canvas|button|select|object|noscript|picture)[\s>].*>[ \t]*(?:\n|$)/i,
];
/** Each element that is never closed costs a scan to the end of the text. */
const MOST_UNCLOSED = 20;

/** Unlike on GitHub, Markdown may follow a closed element without a blank line. */
function startsMarkdown(rest: string): boolean {
  const [lines = ''] = /^[ \t]*\n(?![\s<])(?:.+\n?){1,50}/.exec(rest) ?? [];
  return /^\s*(?:#+|[->*]|\d+\.) |\*\*|```|\]\(/m.test(lines) && !lines.includes('</');
}

export class HtmlExtents {
  private unclosed = 0;

  /** `blockAt` gives the length of the HTML block that Markdown sees at the start of a text, or 0. */
  constructor(private readonly blockAt: (source: string) => number) {}

  /** The length of the HTML at the start of `source`, with all that follows it after blank lines. */
  lengthAt(source: string): number {
    let end = 0;
    for (;;) {
      const start = end + source.slice(end).search(/\S|$/);
      const rest = source.slice(start);
      if (!rest.startsWith('<')) return end;
      const least =
        this.blockAt(rest) || (STARTS.some((line) => line.test(rest)) ? rest.search(/\n[ \t]*\n|$/) : 0);
      if (least === 0) return end;
      end = start + this.closedLength(rest, least);
    }
  }

  private closedLength(source: string, least: number): number {
    if (this.unclosed > MOST_UNCLOSED) return least;
    const open: string[] = [];
    const counts = new Map<string, number>();
    const count = (name: string, step: number): void => void counts.set(name, (counts.get(name) ?? 0) + step);
    let end = least;
    for (const { 0: found, index, groups } of source.matchAll(MARKUP)) {
      if (index >= end && open.length === 0) return end;
      const name = tagName(found);
      if (groups!['tag'] && !standsAlone(found) && !END_IS_OPTIONAL.test(name)) {
        if (!found.startsWith('</')) count(open[open.push(name) - 1]!, 1);
        else if (counts.get(name))
          for (const closed of open.splice(open.lastIndexOf(name))) count(closed, -1);
      }
      const after = index + found.length;
      if (open.length === 0 && ENDS_BLOCK.test(found) && startsMarkdown(source.slice(after))) return after;
      if (after > end && found.startsWith('<')) end = after + source.slice(after).search(/\n|$/);
    }
    if (open.length === 0) return end;
    this.unclosed += 1;
    return /^(html|body)$/.test(open[0]!) ? source.length : least;
  }
}

/** Runs `change` on HTML in which an empty tag stands in for each element whose content is no Markdown. */
export function withOpaqueMasked(html: string, change: (masked: string) => string): string {
  const kept: string[] = [];
  const masked = html.replace(MARKUP, (found, _fence, opaque?: string) =>
    opaque ? `<hr data-opaque-${kept.push(found) - 1}>` : found,
  );
  return change(masked).replace(
    /(?:<|&lt;)hr data-opaque-(\d+)(?:>|&gt;)/g,
    (found, at: string) =>
      (found.startsWith('<') ? kept[Number(at)] : kept[Number(at)]?.replaceAll('<', '&lt;')) ?? found,
  );
}
