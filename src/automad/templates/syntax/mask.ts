import { PHP_OUTPUT, type Template } from './nodes.js';
import { type Problem, problem } from './problems.js';

/** The first match at or after `from`. The pattern needs the g or y flag. */
export function matchFrom(pattern: RegExp, text: string, from: number): RegExpExecArray | null {
  pattern.lastIndex = from;
  return pattern.exec(text);
}

/** The offset of the quote that closes the string opened at `start`, or -1. */
export function closingQuote(text: string, start: number): number {
  for (let at = start + 1; at < text.length; at++) {
    if (text[at] === '\\') at++;
    else if (text[at] === text[start]) return at;
  }
  return -1;
}

const PHP_OPEN = /<\?(?:php(?=\s|$)|=)/gi;
const PHP_TOKEN = /\?>|["'`]|\/\*|\/\/|#(?!\[)|<<<[ \t]*["']?(\w+)["']?(?=\r?\n)/g;
const LINE_COMMENT_END = /[\r\n]|\?>/g;
const FIRST_WORD_OF_LINE = /\n[ \t]*(\w+)/g;

/** Where a PHP string or comment ends, or undefined when it never does. */
function endOfToken(source: string, { 0: token, 1: label, index }: RegExpExecArray): number | undefined {
  if (token === '//' || token === '#') return matchFrom(LINE_COMMENT_END, source, index)?.index;
  if (label) {
    let line = matchFrom(FIRST_WORD_OF_LINE, source, index);
    while (line && line[1] !== label) line = FIRST_WORD_OF_LINE.exec(source);
    return line ? line.index + line[0].length : undefined;
  }
  const close = token === '/*' ? source.indexOf('*/', index + 2) : closingQuote(source, index);
  return close < 0 ? undefined : close + token.length;
}

function readPhp(source: string, start: number): Template['php'][number] {
  let code = '';
  let at = start;
  for (let token; (token = matchFrom(PHP_TOKEN, source, at));) {
    code += source.slice(at, token.index);
    if (token[0] === '?>') return { start, end: token.index + 2, code };
    at = endOfToken(source, token) ?? source.length;
    code += /^[/#]/.test(token[0]) ? ' '.repeat(at - token.index) : source.slice(token.index, at);
  }
  return { start, end: source.length, code: code + source.slice(at) };
}

/** PHP runs before anything else, so template syntax inside it is not template syntax yet. */
export function maskPhp(source: string): { masked: string; php: Template['php'] } {
  const php: Template['php'] = [];
  let masked = '';
  for (let open; (open = matchFrom(PHP_OPEN, source, masked.length));) {
    const section = readPhp(source, open.index);
    php.push(section);
    masked += source.slice(masked.length, section.start) + PHP_OUTPUT.repeat(section.end - section.start);
  }
  return { masked: masked + source.slice(masked.length), php };
}

/** Comments are cut before tags are read, so they may stand inside a tag. */
export function maskComments(source: string, problems: Problem[]): string {
  let masked = '';
  for (let start; (start = source.indexOf('<#', masked.length)) >= 0;) {
    const close = source.indexOf('#>', start + 2);
    if (close < 0) {
      const message = 'This comment is never closed, so visitors see it.';
      problems.push(problem('BROKEN_COMMENT', start, message, 'Close it with #>.'));
      break;
    }
    const inner = source.slice(start + 2, close).indexOf('<#');
    const next = inner < 0 ? undefined : matchFrom(/<#|#>/g, source, close + 2);
    if (next?.[0] === '#>') {
      const message = 'Comments do not nest: the first #> ends both, and visitors see the rest.';
      problems.push(problem('BROKEN_COMMENT', start + 2 + inner, message, 'Remove the inner <# and #>.'));
    }
    masked += source.slice(masked.length, start) + ' '.repeat(close + 2 - start);
  }
  return masked + source.slice(masked.length);
}
