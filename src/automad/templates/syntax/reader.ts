import { DEEPEST_VARIABLE } from './limits.js';
import { closingQuote, matchFrom } from './mask.js';
import type { Pipe, Value, Variable } from './nodes.js';
import type { Code } from './problems.js';

/** The text at `offset` is not what Automad's patterns accept there. */
export class Mismatch extends Error {
  constructor(
    readonly code: Code,
    readonly offset: number,
    expected: string,
  ) {
    super(expected);
  }
}

/** As in Automad's patterns, only ASCII counts as space. */
const SPACE = /[ \t-\r]+/y;
export const NAME = /[%:?+\w.-]+/y;
export const NUMBER = /\d+(?:\.\d+)?/y;
export const BARE_VALUE = /\d+\.\d+|\w+/y;
/** In a string, "@{2,}" is more likely part of a regular expression than a variable. */
export const VARIABLE_IN_STRING = /@\{\s*[%:?+a-z_]/iy;

/** A cursor over masked source that reads variables and values, or throws a Mismatch. */
export class Reader {
  at: number = 0;
  /** The code of a mismatch at this point. */
  code: Code = 'INVALID_STATEMENT';

  constructor(
    readonly text: string,
    /** Where `text` starts in the file, when it is the inside of a string. */
    private readonly base: number = 0,
  ) {}

  get offset(): number {
    return this.base + this.at;
  }

  sees(token: string | RegExp): boolean {
    if (typeof token === 'string') return this.text.startsWith(token, this.at);
    return matchFrom(token, this.text, this.at) !== null;
  }

  /** Reads the token if it comes next. A pattern needs the y flag. */
  take(token: string | RegExp): string | undefined {
    if (!this.sees(token)) return undefined;
    const start = this.at;
    this.at = typeof token === 'string' ? start + token.length : token.lastIndex;
    return this.text.slice(start, this.at);
  }

  need(token: string | RegExp, expected: string): string {
    return this.take(token) ?? this.fail(expected);
  }

  space(): boolean {
    return this.take(SPACE) !== undefined;
  }

  fail(expected: string, offset: number = this.offset): never {
    throw new Mismatch(this.code, offset, expected);
  }

  variable(depth: number = 1): Variable {
    const { offset: start, code } = this;
    if (depth > DEEPEST_VARIABLE) {
      throw new Mismatch('LIMIT_EXCEEDED', start, `at most ${DEEPEST_VARIABLE} nested variables`);
    }
    this.need('@{', 'a variable such as @{ title }');
    this.code = 'INVALID_VARIABLE';
    this.space();
    const name = this.need(NAME, 'a field name');
    const pipes: Pipe[] = [];
    for (this.space(); this.take('|'); this.space()) pipes.push(this.pipe(depth));
    this.need('}', '| or }');
    this.code = code;
    return { kind: 'variable', start, end: this.offset, name, pipes };
  }

  /** A variable, or bare text that matches the pattern. */
  plainValue(bare: RegExp, expected: string, depth: number = 0): Value {
    const { at, offset: start } = this;
    if (!this.sees('@{')) return { start, text: this.need(bare, expected), variables: [] };
    const variables = [this.variable(depth + 1)];
    return { start, text: this.text.slice(at, this.at), variables };
  }

  /** A string, if one comes next. `prepare` gives the text in which Automad looks for variables. */
  string(depth: number = 0, prepare?: (text: string) => string): Value | undefined {
    if (!this.sees(/["']/y)) return undefined;
    const { at, offset: start } = this;
    const close = closingQuote(this.text, at);
    this.at = close < 0 ? this.text.length : close + 1;
    if (close < 0) this.fail('a closing quote', start);
    const text = this.text.slice(at + 1, close);
    const inside = new Reader(prepare?.(text) ?? text, start + 1);
    const variables: Variable[] = [];
    while ((inside.at = inside.text.indexOf('@{', inside.at)) >= 0) {
      if (inside.sees(VARIABLE_IN_STRING)) variables.push(inside.variable(depth + 1));
      else inside.at++;
    }
    return { start, text, variables };
  }

  private pipe(depth: number): Pipe {
    this.space();
    const start = this.offset;
    const operator = this.take(/[-+*/]/y);
    const name = operator ?? this.need(/\w[\w/-]*/y, 'a function name or one of + - * /');
    this.space();
    if (operator) return { start, name, values: [this.plainValue(NUMBER, 'a number or variable', depth)] };
    const values: Value[] = [];
    if (!this.take('(') || this.take(')')) return { start, name, values };
    do {
      this.space();
      values.push(
        this.string(depth) ?? this.plainValue(BARE_VALUE, 'a quoted string, number or variable', depth),
      );
      this.space();
    } while (this.take(','));
    this.need(')', ', or )');
    return { start, name, values };
  }
}
