import { escapeRegExp } from '../../common/find-replace.js';

export interface Diagnostic {
  severity: 'error' | 'warning';
  file?: string;
  /** Both start at 1. */
  line?: number;
  column?: number;
  code?: string;
  message: string;
  hint?: string;
}

/** Krate 0.4 prints glyphs, and later releases ASCII. */
const ERROR =
  /^(?:[✗x] )?(?:Error \((?<page>.+?)\): |(?<stage>(?:API Build|Build|Config|Env|Content|Type) error|Plugin error \(\w+\)|Checks): )/;
const WARNING = /^(?:[⚠!] )?Warning: |^[⚠!] /;
const HINT = /^(?:↳ |-> )?hint: /;
/** A path has spaces only when it starts the message, where nothing else can be taken for a part of it. */
const PLACES = [
  /^(?<file>[^:]+\.\w+):(?<line>\d+):(?<column>\d+): /,
  /(?<=^|\s)(?<file>[^\s:]+\.\w+):(?<line>\d+):(?<column>\d+): /,
];
const BARE_PLACE = /(?<=^|\s)(?<line>\d+):(?<column>\d+): /;
const BARE_FILE = /^(?:[\w-]+: )?(?<file>[^:]+\.(?:[jt]sx?|mdx?|css|go)): /;
const SUMMARY = /^Build error: build failed: \d+ error/;

function placeIn(text: string, page: string | undefined): RegExpExecArray | null | undefined {
  const at = page ? text.search(new RegExp(`(?<=^|\\s)${escapeRegExp(page)}:\\d`)) : -1;
  if (at >= 0) return PLACES[0]!.exec(text.slice(at));
  const [leading, anywhere] = PLACES.map((pattern) => pattern.exec(text));
  // Words before a path are the compiler's stage; a path with spaces has its first slash before them.
  return (/^\S*\//.test(text) && leading) || anywhere || BARE_PLACE.exec(text);
}

function diagnosticOf(severity: Diagnostic['severity'], text: string, page?: string): Diagnostic {
  const place = placeIn(text, page) ?? BARE_FILE.exec(text);
  const { file = page, line, column } = place?.groups ?? {};
  const rest = place ? text.slice(text.indexOf(place[0]) + place[0].length) : text;
  const [tag = '', code] = /^\[(KR\d+)\] /.exec(rest) ?? [];
  return {
    severity,
    file: file?.replaceAll('\\', '/'),
    line: line ? Number(line) : undefined,
    column: column ? Number(column) : undefined,
    code,
    message: rest.slice(tag.length),
  };
}

function diagnosticIn(line: string): Diagnostic | undefined {
  const warning = WARNING.exec(line);
  if (warning) return diagnosticOf('warning', line.slice(warning[0].length));
  const error = ERROR.exec(line);
  if (error) {
    const found = diagnosticOf('error', line.slice(error[0].length), error.groups?.['page']);
    return found.file ? found : { ...found, message: `${error.groups?.['stage']}: ${found.message}` };
  }
  // Further errors of one page follow on lines of their own, and the closing summary repeats them all.
  const located = diagnosticOf('error', line, /^([^:]+\.\w+): /.exec(line)?.[1]);
  return located.line && located.file ? located : undefined;
}

/** The problems in the compiler's error stream, errors first. Its paths must be relative already. */
export function parseDiagnostics(stderr: string): Diagnostic[] {
  const found = new Map<string, Diagnostic>();
  let last: Diagnostic | undefined;
  const lines = stderr.split('\n').map((line) => line.trim());
  for (const [index, line] of lines.entries()) {
    const isQuotedSource = /^\^[\^~]*$/.test(lines[index + 1] ?? '');
    if (isQuotedSource || SUMMARY.test(line)) continue;
    if (HINT.test(line)) {
      if (last) last.hint ??= line.replace(HINT, '');
      continue;
    }
    const diagnostic = diagnosticIn(line);
    if (!diagnostic) continue;
    const key = [diagnostic.file, diagnostic.line, diagnostic.column, diagnostic.message].join(':');
    last = found.get(key) ?? diagnostic;
    found.set(key, last);
  }
  return [...found.values()].sort((a, b) => a.severity.localeCompare(b.severity));
}
