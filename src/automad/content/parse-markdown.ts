import type { Token } from 'marked';
import { ToolError } from '../../common/errors.js';
import { rulesOf } from './block-types.js';
import { isSection } from './blocks.js';
import type { MarkdownLexer } from './lexer.js';
import { refuseDeep } from './limits.js';
import { type Marker, NEXT, parseMarker, SECTION_END } from './markers.js';
import type { BlockParser, ParsedBlock } from './parsed-blocks.js';
import { expanded, SHORT_FORMS } from './short-forms.js';

const FENCE_START = /^( {0,3}(?:[-*+] +|\d+[.)] +)?)(`{3,}(?=[^`]*$)|~{3,})/;
const CODE_START = /^ {0,3}(?:<[^<>]+>\s*)*?<(script|style|pre|textarea)[\s>]/;
const NEAR_MARKER = /^(?:[ \t]+:{2,}|:{4,})[ \t]*(\w+)(?:[ \t]+[\w-]+)?[ \t]*(?:\{|$)/;

type Piece = Token[] | Marker | typeof SECTION_END;

/** As Markdown it would be a rule and a heading, which puts a file's settings before visitors. */
function refuseFrontMatter(lines: string[]): void {
  const [fence = '', first = '', ...rest] = lines.map((line) => line.trimEnd());
  if (!['---', '+++'].includes(fence) || !/^[\w-]+ ?[:=]( |$)/.test(first) || !rest.includes(fence)) return;
  throw new ToolError(
    'VALIDATION',
    `The Markdown starts with front matter. Remove it, and send its values as title, date, tags or fields. For a rule, put a blank line after the first ${fence}.`,
  );
}

/** A marker that is indented or has too many colons would reach visitors as text. */
function refuseNearMarker(line: string): void {
  const type = NEAR_MARKER.exec(line)?.[1];
  if (type && (rulesOf(type) || [NEXT, ...SHORT_FORMS].includes(type)))
    invalid(
      `"${line.trim().slice(0, 60)}" must start its line with two colons, or three for a section, also inside another section. Remove the indentation, that of a section's content too. To show it as text, put it in a \`\`\` code block.`,
    );
}

/** Cuts the text at its markers first, so that they need no blank lines around them. */
function piecesOf(markdown: string, lexer: MarkdownLexer): Piece[] {
  const pieces: Piece[] = [];
  let lines: string[] = [];
  let fenceEnd: RegExp | undefined;
  const flush = (): void => {
    pieces.push(lexer.blockTokens(lines.join('\n'), []));
    lines = [];
  };
  const allLines = markdown.replace(/^\uFEFF/, '').split(/\r\n?|\n/);
  refuseFrontMatter(allLines);
  const closed = new Set(markdown.match(/(?<=<\/)\w+(?=>)/g));
  for (const line of allLines) {
    const marker = !fenceEnd && (line.trimEnd() === SECTION_END ? SECTION_END : parseMarker(line));
    if (marker) {
      flush();
      pieces.push(marker);
      continue;
    }
    lines.push(line);
    if (fenceEnd) {
      if (fenceEnd.test(line)) fenceEnd = undefined;
      continue;
    }
    refuseNearMarker(line);
    const [, indent = '', fence] = FENCE_START.exec(line) ?? [];
    if (fence) fenceEnd = new RegExp(`^ {0,${indent.length + 3}}${fence[0]}{${fence.length},}[ \t]*$`);
    // A line of CSS such as "::selection {" is no marker.
    const code = CODE_START.exec(line)?.[1];
    if (code && !line.includes(`</${code}>`) && closed.has(code)) fenceEnd = new RegExp(`</${code}>`);
  }
  flush();
  return pieces;
}

function invalid(message: string): never {
  throw new ToolError('VALIDATION', message);
}

function refuseMisplaced({ type, handle, opens }: Marker, parent: ParsedBlock | undefined): void {
  // One line with an id is a stored block of an unknown type.
  const isShortForm = SHORT_FORMS.includes(type) && (opens || !handle);
  if (isShortForm && type === 'column') {
    if (parent?.type !== 'columns') invalid('A column belongs between ":::columns" and ":::".');
  } else if (isShortForm && !opens)
    invalid(`Write ":::${type}" with three colons, its content below, and then ":::".`);
  else if (opens && !isShortForm && !isSection(type))
    invalid(
      `":::${type}" cannot hold blocks; :::hero, :::columns, :::layoutSection and :::collapsibleSection can. Write other blocks on one line, such as ::callout {"title":"Note","text":"…"}.`,
    );
}

/** The blocks that a Markdown text describes, before they are matched with stored ones. */
export function parseMarkdown(markdown: string, parser: BlockParser): ParsedBlock[] {
  const top: ParsedBlock[] = [];
  const open: ParsedBlock[] = [];
  let keysOfNext: Marker['data'] | undefined;
  const siblings = (): ParsedBlock[] => open.at(-1)?.children ?? top;
  const add = (parsed: ParsedBlock): ParsedBlock => {
    const block = keysOfNext ? parser.withKeys(parsed, keysOfNext) : parsed;
    keysOfNext = undefined;
    siblings().push(block);
    return block;
  };
  const refuseLoneKeys = (): void => {
    if (keysOfNext) invalid(`No block follows a "::${NEXT}" line. Remove it, or put its block below it.`);
  };
  for (const piece of piecesOf(markdown, parser.lexer)) {
    if (piece === SECTION_END) {
      refuseLoneKeys();
      const section = open.pop() ?? invalid('A ":::" line closes no section. Remove it.');
      siblings().splice(-1, 1, expanded(section));
    } else if (Array.isArray(piece)) {
      for (const parsed of parser.fromTokens(piece)) add(parsed);
    } else if (piece.type === NEXT && !piece.handle && !piece.opens) {
      refuseLoneKeys();
      keysOfNext = piece.data;
    } else {
      refuseMisplaced(piece, open.at(-1));
      const parsed = add(parser.fromMarker(piece));
      if (!piece.opens) continue;
      parsed.children = [];
      refuseDeep(open.push(parsed));
    }
  }
  refuseLoneKeys();
  const unclosed = open.at(-1);
  if (unclosed) invalid(`":::${unclosed.type}" is not closed. End it with a ":::" line.`);
  return [...top, ...parser.footnotes()];
}
