import { literalOf, type Option, type Value, type Variable } from './nodes.js';
import { BARE_VALUE, NAME, type Reader, VARIABLE_IN_STRING } from './reader.js';

/** PHP's is_numeric(). Automad hands such a value to its JSON parser without quotes. */
export const NUMERIC = /^\s*[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?\s*$/i;
const JSON_NUMBER = /^\s*-?(?:0|[1-9]\d*)(?:\.\d+)?(?:e[+-]?\d+)?\s*$/i;
const JSON_ESCAPE = /\\(?:["\\/bfnrt]|u[\da-fA-F]{4})/y;
/** A key may hold colons, as ":page" does, so the last one ends it. */
const KEY_PART = /[%:?+\w.-]+(?=\s*:)|[%:?+\w.-]+(?=@\{)/y;

/** Variables are filled in before options are split, so one in a string may use the same quotes. */
function readString(reader: Reader): Value | undefined {
  const { at, offset: start } = reader;
  const quote = reader.take(/["']/y);
  if (!quote) return undefined;
  const variables: Variable[] = [];
  while (!reader.take(quote)) {
    if (reader.at >= reader.text.length || reader.sees(/\}\s*~?@>/y)) reader.fail('a closing quote', start);
    if (reader.sees(VARIABLE_IN_STRING)) variables.push(reader.variable());
    else if (!reader.sees('\\')) reader.take(/[^][^"'\\@}]*/y);
    else reader.need(JSON_ESCAPE, 'a JSON escape (double the backslash, or use the other kind of quotes)');
  }
  return { start, text: reader.text.slice(at + 1, reader.at - 1), variables };
}

/** Bare text and variables with nothing between them. */
function readJoined(reader: Reader, bare: RegExp, expected: string): Value {
  const { at, offset: start } = reader;
  const variables: Variable[] = [];
  do variables.push(...reader.plainValue(bare, expected).variables);
  while (reader.sees('@{') || (variables.length > 0 && reader.sees(bare)));
  return { start, text: reader.text.slice(at, reader.at), variables };
}

function readKey(reader: Reader): Value {
  const expected = 'an option name, unquoted and followed by a colon';
  if (!reader.take('"')) return readJoined(reader, KEY_PART, expected);
  const key = readJoined(reader, NAME, expected);
  reader.need('"', 'a closing quote');
  return key;
}

function readOption(reader: Reader): Option {
  const key = readKey(reader);
  reader.space();
  reader.need(':', 'a colon');
  reader.space();
  const expected = 'a quoted string, variable, word or number without a sign (no lists or objects)';
  const value = readString(reader) ?? readJoined(reader, BARE_VALUE, expected);
  const literal = literalOf(value) ?? '';
  if (NUMERIC.test(literal) && !JSON_NUMBER.test(literal)) {
    reader.fail('a number as JSON writes it, with no plus sign, leading zero or bare dot', value.start);
  }
  return { key, value };
}

/** The `{ key: value }` list of a statement, if one comes next. */
export function readOptions(reader: Reader): Option[] {
  reader.space();
  if (!reader.take('{')) return [];
  reader.code = 'INVALID_OPTIONS';
  const options: Option[] = [];
  for (reader.take(/[ \t-\r,]+/y); !reader.take('}'); reader.take(/[ \t-\r,]+/y)) {
    if (reader.sees(/~?@>/y)) reader.fail('}');
    options.push(readOption(reader));
    reader.space();
    if (!reader.sees(/[,}]/y)) reader.fail(', or }');
  }
  // A closing brace too many does no harm, and Automad's own theme has one.
  reader.take(/[ \t-\r}]+/y);
  reader.code = 'INVALID_STATEMENT';
  return options;
}
