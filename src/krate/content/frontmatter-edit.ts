import { isDeepStrictEqual } from 'node:util';
import { ToolError } from '../../common/errors.js';
import { isRecord } from '../../common/records.js';
import {
  indentOf,
  isContent,
  isListItem,
  readFrontmatter,
  scalarOf,
  splitComment,
  splitPair,
} from './frontmatter.js';
import { BLOCK_HEAD } from './long-values.js';

type Data = Record<string, unknown>;

/** A key or a list item with all its lines, and the comments and blank lines above it. */
interface Chunk {
  above: string[];
  lines: string[];
}

const STEP = '  ';

/** Plain only where Krate and a full YAML parser read the same. In a list, any colon would make a map. */
function scalarText(value: unknown, inList: boolean = false): string {
  if (Array.isArray(value)) return '[]';
  if (isRecord(value)) return '{}';
  if (typeof value !== 'string') return JSON.stringify(value);
  const risky = inList ? /[:#"'\\,()[\]{}\p{C}]|\s$/u : /:(\s|$)|\s#|["\\\p{C}]|\s$/u;
  const plain =
    /^[\p{L}\p{N}/]/u.test(value) && !risky.test(value) && !/^(y|n|yes|no|on|off|0[xo].*)$/i.test(value);
  if (plain && scalarOf(value) === value) return value;
  return `"${value.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"`;
}

function isBlock(value: unknown): value is Data | unknown[] {
  return typeof value === 'object' && value !== null && Object.keys(value).length > 0;
}

/** The value on one line, if it reads back from there. */
function inlineText(value: unknown): string | undefined {
  if (!isBlock(value)) return scalarText(value);
  if (Object.values(value).some(isBlock)) return undefined;
  const text = Array.isArray(value)
    ? `[${value.map((item) => scalarText(item, true)).join(', ')}]`
    : `{ ${Object.entries(value)
        .map(([key, item]) => `${key}: ${scalarText(item, true)}`)
        .join(', ')} }`;
  return isDeepStrictEqual(scalarOf(text), value) ? text : undefined;
}

function itemLines(item: unknown, indent: string): string[] {
  if (!isBlock(item)) return [`${indent}- ${scalarText(item, true)}`];
  const lines = blockLines(item, indent + STEP);
  const sharesDash = isRecord(item) && /^\s*[\w-]+:/.test(lines[0]!);
  return sharesDash ? lines.with(0, `${indent}- ${lines[0]!.trimStart()}`) : [`${indent}-`, ...lines];
}

function blockLines(value: Data | unknown[], indent: string): string[] {
  return Array.isArray(value)
    ? value.flatMap((item) => itemLines(item, indent))
    : Object.entries(value).flatMap(([key, item]) => pairLines(key, item, indent));
}

function pairLines(
  key: string,
  value: unknown,
  indent: string,
  inline: boolean = !isRecord(value),
): string[] {
  const text = inline || !isBlock(value) ? inlineText(value) : undefined;
  return text
    ? [`${indent}${key}: ${text}`]
    : [`${indent}${key}:`, ...blockLines(value as Data, indent + STEP)];
}

/** For each line, whether it is text of a "|" or ">" block, where "#" starts no comment. */
function blockLinesOf(lines: string[]): boolean[] {
  let margin = Infinity;
  return lines.map((line) => {
    if (!line.trim() || indentOf(line) > margin) return line.trim() !== '';
    const [lead = '', key] = /^\s*(?:- +)*([^:"'#]+: +)?/.exec(line)!;
    const opens = BLOCK_HEAD.test(line.slice(lead.length).trim());
    margin = opens ? (key ? lead.length - key.length : indentOf(line)) : Infinity;
    return false;
  });
}

function chunksOf(lines: string[], starts: (line: string) => boolean): { chunks: Chunk[]; below: string[] } {
  const chunks: Chunk[] = [];
  const loose: string[] = [];
  const inBlock = blockLinesOf(lines);
  for (const [index, line] of lines.entries()) {
    if (starts(line)) chunks.push({ above: loose.splice(0), lines: [line] });
    else if (!(isContent(line) || inBlock[index]) || chunks.length === 0) loose.push(line);
    else for (const own of [...loose.splice(0), line]) chunks.at(-1)!.lines.push(own);
  }
  return { chunks, below: loose };
}

/** The comments in lines that are about to go, each on a line of its own. */
function commentsIn(lines: string[], indent: string, skipped: number = 0): string[] {
  const inBlock = blockLinesOf(lines);
  return lines.flatMap((line, index) => {
    if (index < skipped || inBlock[index]) return [];
    const text = line.trim().replace(/^(- +)*([^:"'#]+: +)?/, '');
    const comment = text.startsWith('#')
      ? text
      : (/^(["']).*\1\s+(#[^"']*)$/.exec(text)?.[2] ?? splitComment(text)[1].trim());
    return comment ? indent + comment : [];
  });
}

function editedList(lines: string[], former: unknown[], items: unknown[], indent: string): string[] {
  const { chunks, below } = chunksOf(
    lines,
    (line) => indentOf(line) === indent.length && isListItem(line.trim()),
  );
  const unused = new Map<string, Chunk[]>();
  for (const [index, chunk] of [...chunks.entries()].reverse()) {
    const key = JSON.stringify(former[index]);
    (unused.get(key) ?? unused.set(key, []).get(key)!).push(chunk);
  }
  const kept = items.map((item) => unused.get(JSON.stringify(item))?.pop());
  const gone = new Set([...unused.values()].flat());
  const commentsOf = (chunk: Chunk | undefined): string[] =>
    chunk && gone.delete(chunk) ? commentsIn([...chunk.above, ...chunk.lines], indent) : [];
  const edited = kept.flatMap((chunk, index) =>
    chunk
      ? [...chunk.above, ...chunk.lines]
      : [...commentsOf(chunks[index]), ...itemLines(items[index], indent)],
  );
  return [...edited, ...chunks.flatMap(commentsOf), ...below];
}

/** The lines of one key with a new value, in the style and with the comments of the old ones. */
function editedPair(
  [first, ...rest]: string[],
  key: string,
  former: unknown,
  value: unknown,
  indent: string,
): string[] {
  const [raw, comment] = splitComment(splitPair(first!)![1]);
  const child = rest.find(isContent);
  const childIndent = child?.slice(0, indentOf(child)) ?? '';
  if (raw === '' && isBlock(value) && isBlock(former) && !/^\s*[[{]/.test(child ?? '')) {
    if (isRecord(value) && isRecord(former)) {
      const removed = Object.keys(former).map((name) => [name, undefined]);
      return [first!, ...editedMap(rest, former, { ...Object.fromEntries(removed), ...value }, childIndent)];
    }
    if (Array.isArray(value) && Array.isArray(former))
      return [first!, ...editedList(rest, former, value, childIndent)];
  }
  const lines = pairLines(key, value, indent, raw !== '');
  // Krate sees a comment only after a value that is on the key's line and not quoted.
  const staysOnLine = comment !== '' && lines.length === 1 && !/: ".*"$/s.test(lines[0]!);
  const above = commentsIn([first!, ...rest], indent, Number(staysOnLine));
  return [...above, ...(staysOnLine ? [lines[0] + comment] : lines)];
}

/** An undefined value removes its key. Keys that `changes` lacks keep their lines. */
function editedMap(lines: string[], former: Data, changes: Data, indent: string): string[] {
  const startsPair = (line: string): boolean =>
    isContent(line) &&
    indentOf(line) === indent.length &&
    !isListItem(line.trim()) &&
    splitPair(line.trim()) !== undefined;
  const { chunks, below } = chunksOf(lines, startsPair);
  const added = new Map(Object.entries(changes));
  const edited = chunks.flatMap(({ above, lines: own }) => {
    const [key] = splitPair(own[0]!.trim())!;
    added.delete(key);
    if (!Object.hasOwn(changes, key)) return [...above, ...own];
    const value = changes[key];
    if (value === undefined) return [...above, ...commentsIn(own, indent, 1)];
    return [
      ...above,
      ...(isDeepStrictEqual(former[key], value) ? own : editedPair(own, key, former[key], value, indent)),
    ];
  });
  const appended = [...added].flatMap(([key, value]) =>
    value === undefined ? [] : pairLines(key, value, indent),
  );
  return [...edited, ...appended, ...below];
}

/** Merges `data` into an entry's frontmatter, where null removes a key, and replaces the body if one is given. */
export function withFrontmatter(text: string, data: Data, body?: string, legacy?: boolean): string {
  const before = readFrontmatter(text, legacy);
  if (!before.lines && before.problems[0])
    throw new ToolError('VALIDATION', `${before.problems[0].message} Repair that first.`);
  // The round trip turns -0 into 0, which is all that the file can say.
  const given = Object.entries(JSON.parse(JSON.stringify(data)) as Data);
  const changes = Object.fromEntries(given.map(([key, value]) => [key, value ?? undefined]));
  const lines = editedMap(before.lines ?? [], before.data, changes, '');
  const rest = body ?? before.body;
  if (!before.lines && lines.length === 0 && !rest.trimStart().startsWith('---')) return rest;

  const head = text.slice(0, text.length - before.body.length);
  const opening = before.lines ? head.slice(0, head.indexOf('\n') + 1) : '---\n';
  const closing = before.lines ? head.slice(head.lastIndexOf('\n', head.length - 2) + 1) : '---\n';
  const ending = opening.endsWith('\r\n') || (!before.lines && text.includes('\r\n')) ? '\r\n' : '\n';
  const block = lines.map((line) => line.replace(/\r?$/, ending)).join('');
  const fences = [opening, block, closing, rest && !closing.endsWith('\n') ? ending : ''].join('');
  const edited = (before.lines ? fences : fences.replace(/\r?\n/g, ending)) + rest;

  const after = readFrontmatter(edited, legacy);
  const lost = Object.keys(changes).find(
    (key) => !isDeepStrictEqual(Object.hasOwn(after.data, key) ? after.data[key] : undefined, changes[key]),
  );
  if (lost === undefined) return edited;
  const [problem] = before.problems.length > 0 ? after.problems : [];
  const cause = problem
    ? `Line ${problem.line}: ${problem.message}`
    : 'Keys must be plain words without ":" or "#", and numbers must need no exponent.';
  throw new ToolError('VALIDATION', `Krate would not read ${JSON.stringify(lost)} back as given. ${cause}`);
}
