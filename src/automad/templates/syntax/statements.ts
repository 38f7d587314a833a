import type { Block, Call, Include, Keyword, Span, Value } from './nodes.js';
import { readOptions } from './options.js';
import { NUMBER, type Reader } from './reader.js';

export type Statement = Block | Call | Include | (Span & { kind: 'else' | 'end' });

export const BLOCK_KEYWORD = /(?:if|foreach|for|with|snippet)(?=[ \t-\r])/iy;
/** Automad reads these as calls of nothing, which leaves the block open. */
const FOREIGN_KEYWORD = /^(?:(?:end|\/)(?:if|foreach|for|with|snippet)|elseif|elif|elsif)$/i;
const COMPARISON = /!?=|[<>]=?/y;

export function emptyBlock(keyword: string, start: number): Block {
  const lists = { values: [], options: [], negated: [], branches: [] };
  return { kind: 'block', keyword: keyword.toLowerCase() as Keyword, start, end: start, ...lists };
}

function readOperand(reader: Reader): Value {
  // Automad removes backslashes before it fills in variables; a space in their place keeps the offsets.
  const string = reader.string(0, (text) => text.replace(/\\(.)/gs, ' $1'));
  return string ?? reader.plainValue(NUMBER, 'a variable, quoted string or number');
}

function readCondition(reader: Reader, block: Block): void {
  do {
    const negated = reader.take(/!|not[ \t-\r]+/iy);
    const isVariable = reader.sees('@{');
    if (negated && !isVariable) reader.fail(`a variable right after ${negated.trim()}`);
    const left = readOperand(reader);
    block.values.push(left);
    const afterLeft = reader.at;
    reader.space();
    if (reader.sees('<@')) reader.fail('a space after <');
    if (!negated && reader.take(COMPARISON)) {
      reader.space();
      block.values.push(readOperand(reader));
    } else if (isVariable) {
      reader.at = afterLeft;
      if (negated) block.negated.push(...left.variables);
    } else reader.fail('one of = != < <= > >=');
  } while (reader.space() && reader.take(/(?:and|or)[ \t-\r]+/iy));
}

function readSubject(reader: Reader, block: Block, words: RegExp, expected: string): void {
  block.subject = reader.take(words)?.toLowerCase();
  if (!block.subject) block.values.push(reader.string() ?? reader.plainValue(words, expected));
  block.options = readOptions(reader);
}

const HEADS: Record<Keyword, (reader: Reader, block: Block) => void> = {
  if: readCondition,
  for(reader, block) {
    block.values.push(reader.plainValue(NUMBER, 'a number or variable'));
    reader.need(/[ \t-\r]+to[ \t-\r]+/iy, '"to"');
    block.values.push(reader.plainValue(NUMBER, 'a number or variable'));
  },
  foreach(reader, block) {
    reader.need(/in[ \t-\r]+/iy, '"in"');
    const expected = 'pagelist, filelist, tags, filters, a quoted file pattern or a variable';
    readSubject(reader, block, /(?:pagelist|filelist|tags|filters)\b/iy, expected);
  },
  with(reader, block) {
    readSubject(reader, block, /(?:prev|next)\b/iy, 'prev, next, a quoted URL or file, or a variable');
  },
  snippet(reader, block) {
    block.subject = reader.need(/[\w-]+/y, 'a name without quotes');
  },
};

function readContent(reader: Reader, start: number): Statement {
  const keyword = reader.take(BLOCK_KEYWORD);
  if (keyword) {
    const block = emptyBlock(keyword, start);
    reader.space();
    HEADS[block.keyword](reader, block);
    return block;
  }
  const { offset } = reader;
  const name = reader.need(/[\w/.-]+/y, 'a keyword, a snippet or function name, or a file path');
  const span = { start, end: start };
  const lower = name.toLowerCase();
  if (lower === 'else' || lower === 'end') return { kind: lower, ...span };
  if (FOREIGN_KEYWORD.test(name)) reader.fail('else or end', offset);
  if (!name.includes('.')) return { kind: 'call', name, options: readOptions(reader), ...span };
  if (!/.\.[a-z\d]{2,5}$/i.test(name)) reader.fail('a file extension of 2 to 5 characters', offset);
  return { kind: 'include', path: name, ...span };
}

export const STATEMENT_OPEN = /<@~?[ \t-\r]*/y;

/** One `<@ ... @>` tag. */
export function readStatement(reader: Reader): Statement {
  const start = reader.offset;
  reader.code = 'INVALID_STATEMENT';
  reader.take(STATEMENT_OPEN);
  const statement = readContent(reader, start);
  reader.space();
  reader.need(/~?@>/y, '@>');
  statement.end = reader.offset;
  return statement;
}
