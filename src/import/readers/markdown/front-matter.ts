import { parse as parseToml, TomlDate, TomlError } from 'smol-toml';
import { parse as parseYaml, YAMLParseError } from 'yaml';
import { messageOf, ToolError } from '../../../common/errors.js';
import { isRecord } from '../../../common/records.js';

export interface Split {
  data: Record<string, unknown>;
  body: string;
}

function parsed(fence: string, text: string): unknown {
  if (fence === '+++')
    return JSON.parse(
      JSON.stringify(parseToml(text), function (this: Record<string, unknown>, key, value: unknown) {
        return this[key] instanceof TomlDate ? this[key].toISOString() : value;
      }),
    );
  // Every value is text, so that the title 007 or 1.10 stays as it is written.
  return parseYaml(text, { schema: 'failsafe', logLevel: 'error', merge: true });
}

/** A file's front matter, in YAML or TOML, and the rest. A flaw is refused, since it could hide "draft: true". */
export function splitFrontMatter(file: string, path: string): Split {
  const text = file.replace(/\r\n?/g, '\n');
  const [opening, blank = '', fence] = /^(\s*\n)?(---|\+\+\+)[ \t]*\n/.exec(text) ?? [];
  if (!opening || !fence) return { data: {}, body: text };
  const refuse = (line: number, problem: string): never => {
    const at = line + blank.split('\n').length;
    throw new ToolError(
      'VALIDATION',
      `${path}:${at}: ${problem}. Repair the front matter; nothing was imported.`,
    );
  };
  const rest = text.slice(opening.length);
  const end = (fence === '---' ? /^(---|\.\.\.)[ \t]*$/m : /^\+\+\+[ \t]*$/m).exec(rest);
  const startsWithKey = /^\s*["']?[\w-]+["']?[ \t]*[:=]/.test(rest);
  if (!end) return startsWithKey ? refuse(0, `no ${fence} ends the front matter`) : { data: {}, body: text };
  let data: unknown;
  try {
    data = parsed(fence, rest.slice(0, end.index)) || {};
  } catch (error) {
    const line =
      error instanceof TomlError ? error.line : error instanceof YAMLParseError && error.linePos?.[0].line;
    refuse(line || 1, messageOf(error).split(/ at line|\n/)[0]!);
  }
  if (isRecord(data)) return { data, body: rest.slice(end.index + end[0].length) };
  // A text can start with a rule.
  return startsWithKey ? refuse(1, 'a colon needs a space after it') : { data: {}, body: text };
}

/** Takes values out of front matter, by any of their usual names in any letter case. What is left has no place. */
export class FrontMatter {
  constructor(readonly rest: Record<string, unknown>) {}

  /** Undefined for an empty value. */
  take(...names: string[]): unknown {
    for (const name of names) {
      const key = Object.keys(this.rest).find((other) => other.toLowerCase().replace(/[_ -]/g, '') === name);
      const value = key && this.rest[key];
      if (key) delete this.rest[key];
      if (key && !/^(null|~|)$/.test(typeof value === 'string' ? value : value === null ? '' : 'x'))
        return value;
    }
    return undefined;
  }

  text(...names: string[]): string | undefined {
    const value = [this.take(...names)].flat()[0];
    return value === undefined || typeof value === 'object' ? undefined : String(value as string).trim();
  }

  /** Any word but a no counts as yes. */
  flag(name: string): boolean | undefined {
    const value = this.text(name);
    return value === undefined ? undefined : !/^(false|no|off|0)$/i.test(value);
  }

  list(separator: RegExp, ...names: string[]): string[] {
    return names
      .map((name) => this.take(name))
      .flatMap((value) => (typeof value === 'string' ? value.split(separator) : [value].flat()))
      .flatMap((item) =>
        typeof item === 'string' || typeof item === 'number' ? String(item).trim() || [] : [],
      );
  }
}
