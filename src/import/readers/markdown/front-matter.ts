import { parse as parseToml, TomlDate, TomlError } from 'smol-toml';
import { parse as parseYaml, YAMLParseError } from 'yaml';
import { messageOf, ToolError } from '../../../common/errors.js';
import { isRecord } from '../../../common/records.js';
import { decodeText, isBinary } from '../../../workspace/text-file.js';
import type { Workspace } from '../../../workspace/workspace.js';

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

/** The line and the cause of a parser's error. */
function flawOf(error: unknown): [line: number, problem: string] {
  const line =
    error instanceof TomlError ? error.line : error instanceof YAMLParseError && error.linePos?.[0].line;
  return [line || 1, messageOf(error).split(/ at line|\n/)[0]!];
}

function textAt(workspace: Workspace, path: string): string {
  const bytes = workspace.read(path);
  const lines = isBinary(bytes) ? bytes.toString('latin1').split('\n') : [];
  return decodeText(bytes, `${path}:${lines.findIndex((line) => isBinary(Buffer.from(line, 'latin1'))) + 1}`);
}

/** A generator's settings, in YAML, TOML or JSON. */
export function readSettings(workspace: Workspace, path: string): Record<string, unknown> {
  const text = textAt(workspace, path);
  try {
    // Jekyll takes the last of a repeated key.
    const data: unknown = path.endsWith('.toml')
      ? parseToml(text)
      : parseYaml(text, { logLevel: 'error', merge: true, uniqueKeys: false });
    return isRecord(data) ? data : {};
  } catch (error) {
    throw new ToolError(
      'VALIDATION',
      `${path}:${flawOf(error).join(': ')}. Repair it; nothing was imported.`,
    );
  }
}

export function readSplit(workspace: Workspace, path: string): Split {
  return splitFrontMatter(textAt(workspace, path), path);
}

/** A file's front matter, in YAML, TOML or JSON, and the rest. A flaw is refused, since it could hide "draft: true". */
export function splitFrontMatter(file: string, path: string): Split {
  const text = file.replace(/\r\n?/g, '\n');
  // Hugo's JSON has no fence. It is YAML too, once it has one.
  if (/^\s*\{\s*"[\w-]+"\s*:/.test(text)) {
    const fenced = text.replace(/^\s*\{.*\}[ \t]*(?=\n|$)|^[^]*?\n\}/, '$&\n---');
    return splitFenced(`---\n${fenced}`, path, -1);
  }
  return splitFenced(text, path, 0);
}

/** `shift` corrects the lines in errors. */
function splitFenced(text: string, path: string, shift: number): Split {
  const [opening, blank = '', fence] = /^(\s*\n)?(-{3,}|\+\+\+)[ \t]*\n/.exec(text) ?? [];
  if (!opening || !fence) return { data: {}, body: text };
  const refuse = (line: number, problem: string): never => {
    const at = Math.max(1, line + shift + blank.split('\n').length);
    throw new ToolError(
      'VALIDATION',
      `${path}:${at}: ${problem}. Repair the front matter; nothing was imported.`,
    );
  };
  const rest = text.slice(opening.length);
  const end = (fence === '+++' ? /^\+\+\+[ \t]*$/m : /^(-{3,}|\.\.\.)[ \t]*$/m).exec(rest);
  const startsWithKey = /^[\s{]*["']?[\w-]+["']?[ \t]*[:=]/.test(rest);
  if (!end)
    return startsWithKey
      ? refuse(0, `no ${shift ? 'line with }' : fence} ends the front matter`)
      : { data: {}, body: text };
  let data: unknown;
  try {
    data = parsed(fence, rest.slice(0, end.index)) || {};
  } catch (error) {
    refuse(...flawOf(error));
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
