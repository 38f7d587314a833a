import { decodeHTML } from 'entities/decode';
import type { Place } from './findings.js';
import type { Element } from './outline.js';
import type { Fault } from './rules.js';

const LONGEST_TAG = 1500;
const COMPARED_TEXT = 40;
/** What one attribute or text that is the same in source and output adds to a match. */
const LITERAL = 3;
/** The ">" of "@>", "?>" and "=>" ends a statement or starts a function, and no tag. */
export const TAG_END = /(?<![@?=])>/;
const ATTRIBUTE = /\s([a-z][\w:-]*)=(?:"([^"]*)"|'([^']*)'|\{)/gi;
const COMPUTED = /[{<]/;
const JSX_NAMES: Record<string, string> = { classname: 'class', htmlfor: 'for' };

/** A template, a component, Markdown or a block's HTML. */
export interface Source {
  text: string;
  place: Place;
}

export interface Match {
  place: Place;
  score: number;
}

type Hit = { offset: number; score: number };

/** A path in the output has been resolved, and may have gained a time stamp. */
function isSameUrl(written: string, printed: string): boolean {
  return printed === written || printed.replace(/\?m=\d+$/, '').endsWith(`/${written.replace(/^[./]+/, '')}`);
}

function attributeScore(tag: string, { attributes }: Element): number {
  let score = 0;
  let unexplained = Object.keys(attributes).length;
  for (const [, written = '', double, single] of tag.matchAll(ATTRIBUTE)) {
    const name = JSX_NAMES[written.toLowerCase()] ?? written.toLowerCase();
    const [value, printed] = [double ?? single, attributes[name]];
    if (printed === undefined) {
      // Handlers, spreads and conditions leave attributes out.
      if (value !== undefined && !/<[@?]/.test(tag)) return -Infinity;
      score -= 0.1;
      continue;
    }
    unexplained -= 1;
    const fixed = decodeHTML(value?.split(/@?\{|</, 1)[0] ?? '');
    if (value === undefined || COMPUTED.test(value))
      score += fixed.length > 1 && printed.includes(fixed) ? 2 : 1;
    else if (name === 'href' || name === 'src' ? isSameUrl(fixed, printed) : fixed === printed)
      score += LITERAL;
    else return -Infinity;
  }
  return score - unexplained / 10;
}

function textScore(after: string, { name, text }: Element): number {
  if (text === undefined) return 0;
  if (after.trimStart().startsWith(`</${name}`)) return text ? -Infinity : 1;
  const written = decodeHTML(after.split(/@?\{|</, 1)[0]!)
    .replace(/\s+/g, ' ')
    .trim()
    .slice(0, COMPARED_TEXT);
  if (written === '') return 0;
  return text.startsWith(written) ? LITERAL : -Infinity;
}

/** The tags that could have printed the element. The fewer values they compute, the surer the match. */
function* tagHits(text: string, element: Element): Generator<Hit> {
  for (const name of [element.name, ...({ a: ['Link'], img: ['Image'] }[element.name] ?? [])]) {
    const start = `<${name}`;
    for (let offset = text.indexOf(start); offset >= 0; offset = text.indexOf(start, offset + 1)) {
      const rest = text.slice(offset + start.length, offset + LONGEST_TAG);
      const end = /^[\s/>]/.test(rest) ? rest.search(TAG_END) : -1;
      if (end < 0) continue;
      const score = attributeScore(rest.slice(0, end), element) + textScore(rest.slice(end + 1), element);
      if (score > -Infinity) yield { offset, score };
    }
  }
}

/** What Markdown, front matter or a property would hold of the fault. */
function* textHits(text: string, { element, text: wanted }: Fault): Generator<Hit> {
  const url = element?.attributes['href'] ?? element?.attributes['src'];
  const level = /^h(\d)$/.exec(element?.name ?? '')?.[1];
  const clues = [
    url && `](${url})`,
    url && `](${url} `,
    url && `](${url.slice(url.lastIndexOf('/') + 1).replace(/\?m=\d+$/, '')})`,
    level && `\n${'#'.repeat(Number(level))} ${element?.text?.slice(0, COMPARED_TEXT)}`,
    element ? wanted && `id="${wanted}"` : wanted?.slice(0, COMPARED_TEXT),
  ];
  for (const clue of clues) {
    const offset = clue ? `\n${text}`.indexOf(clue) : -1;
    if (offset >= 0) yield { offset: clue!.startsWith('\n') ? offset : offset - 1, score: LITERAL - 0.5 };
  }
  const named = url && url.length > 1 ? Math.max(text.indexOf(`"${url}"`), text.indexOf(`'${url}'`)) : -1;
  if (named >= 0) yield { offset: named, score: LITERAL - 0.5 };
}

/** The best match in one text. Among equal ones it is the first, but of an id that repeats the last. */
export function hitIn(text: string, fault: Fault): Hit | undefined {
  const hits = [...(fault.element ? tagHits(text, fault.element) : []), ...textHits(text, fault)];
  if (fault.rule === 'a11y/duplicate-id') hits.reverse();
  return hits.reduce<Hit | undefined>(
    (best, hit) => (!best || hit.score > best.score ? hit : best),
    undefined,
  );
}

export function placeAt({ text, place }: Source, offset: number): Place {
  if (!place.file) return place;
  const lines = text.slice(0, offset).split(/\r\n?|\n/);
  return { ...place, line: lines.length, col: lines.at(-1)!.length + 1 };
}

/** Where a fault of the output most likely comes from. Among equal matches, the earliest source wins. */
export function findInSources(sources: Iterable<Source>, fault: Fault): Match | undefined {
  let best: (Hit & { source: Source }) | undefined;
  for (const source of sources) {
    const hit = hitIn(source.text, fault);
    if (hit && (!best || hit.score > best.score)) best = { ...hit, source };
  }
  return best && { place: placeAt(best.source, best.offset), score: best.score };
}
