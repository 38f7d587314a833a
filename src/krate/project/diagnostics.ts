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

/** Up to 0.4, Krate prints glyphs, and later ASCII. A stage is such as "Middleware error" or "Plugin error (Hook: page)". */
const ERROR =
  /^(?:[✗x] )?(?:Error \((?<page>.+?)\): |(?<stage>[A-Z][\w ]{1,30} [Ee]rror(?: \(.+?\))?|Checks): )|^[✗x] Error: |^✘ \[ERROR\] /;
const WARNING = /^(?:[⚠!] )?Warning: |^[⚠!] /;
const HINT = /^(?:↳ |-> )?hint: /i;
/** What Krate was doing, and to which file. */
const STAGE = /^(?:bundling page|parsing config|config|generateStaticParams \()\s?(?<file>[^:]+\.\w+)\)?: /;
/** A message that only announces the lines below it. */
const ANNOUNCEMENT = / failed:$/;
/** Where Node prints what a config or a page has thrown, and where esbuild prints the place of an error. */
const THROWN = /^\w*Error(?: \[\w+\])?: |^npm error /;
const TRACE = /^at .*?\(?(?<file>(?!node:|data:|file:|\/)[^\s:(]+\.\w+):(?<line>\d+):(?<column>\d+)\)?$/;
const ESBUILD_PLACE = /^(?<file>[^:]+\.\w+):(?<line>\d+):(?<column>\d+):$/;
const LONGEST_LINE = 5000;
/** A path has spaces only when it starts the message, where nothing else can be taken for a part of it. */
const PLACES = [
  /^(?<file>[^:]+\.\w+):(?<line>\d+):(?<column>\d+): /,
  /(?<=^|\s)(?<file>[^\s:]+\.\w+):(?<line>\d+):(?<column>\d+): /,
];
const BARE_PLACE = /(?<=^|\s)(?<line>\d+):(?<column>\d+): /;
const BARE_FILE = /^(?:[\w-]+: )?(?<file>[^:]+\.(?:[jt]sx?|mdx?|css|go)): /;
const NO_COLLECTIONS = /Cannot find (package|module) 'krate(\/content)?'/;
const CARET = /^\^[\^~]*$/;
/** What Node prints around an error that nothing caught. */
const NODE_FRAME = /^node:internal\S+\n.*\n\s*\^+$|^ +code: '\w+'\n\}$|^Node\.js v\d.*/gm;
const SUMMARY = /^Build error: build failed: \d+ error/;

/** True for the line with which the quality gate fails a build over its findings. */
export function isGateVerdict({ file, message }: Diagnostic): boolean {
  return (
    !file && /^(Checks: (?!running checks|checks config)|Build error: (quality )?checks\b)/.test(message)
  );
}

function placeIn(text: string, page: string | undefined): RegExpExecArray | null | undefined {
  const at = page ? text.search(new RegExp(`(?<=^|\\s)${escapeRegExp(page)}:\\d`)) : -1;
  if (at >= 0) return PLACES[0]!.exec(text.slice(at));
  const [leading, anywhere] = PLACES.map((pattern) => pattern.exec(text));
  // Words before a path are the compiler's stage; a path with spaces has its first slash before them.
  return (/^\S*\//.test(text) && leading) || anywhere || BARE_PLACE.exec(text);
}

function diagnosticOf(severity: Diagnostic['severity'], full: string, named?: string): Diagnostic {
  const stage = STAGE.exec(full);
  const [text, page] = stage ? [full.slice(stage[0].length), stage.groups!['file']] : [full, named];
  const place = placeIn(text, page) ?? (stage ? undefined : BARE_FILE.exec(text));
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
    const { page, stage } = error.groups ?? {};
    const found = diagnosticOf(
      'error',
      line.slice(error[0].length),
      page ?? /: (.+\.\w+)\)$/.exec(stage ?? '')?.[1],
    );
    return stage && (!found.file || stage.endsWith(')'))
      ? { ...found, message: `${stage}: ${found.message}` }
      : found;
  }
  // Further errors of one page follow on lines of their own, and the closing summary repeats them all.
  const located = diagnosticOf('error', line, /^([^:]+\.\w+): /.exec(line)?.[1]);
  return located.file && (located.line || line.startsWith('generateStaticParams (')) ? located : undefined;
}

/** Adds what a line below a diagnostic says about it. */
function continued(last: Diagnostic, line: string): void {
  const esbuildPlace = ESBUILD_PLACE.exec(line)?.groups;
  const place = esbuildPlace ?? TRACE.exec(line)?.groups;
  if (HINT.test(line)) last.hint ??= line.replace(HINT, '');
  else if (THROWN.test(line) && ANNOUNCEMENT.test(last.message)) {
    const isConfig = last.message.startsWith('config uses imports');
    last.message = `${isConfig ? 'Running the config failed:' : last.message} ${line}`;
    if (isConfig)
      last.hint = /MODULE_NOT_FOUND|Cannot find|^npm /.test(line)
        ? 'Run "npm install" in the project.'
        : 'Repair what the config throws.';
    else if (NO_COLLECTIONS.test(line))
      last.hint = 'Krate 0.3 has no collections. Update @krate/core, or make the entries Markdown pages.';
  } else if (place && !last.line && (last.file ?? place['file']) === place['file']) {
    // esbuild counts columns from 0.
    const column = Number(place['column']) + Number(Boolean(esbuildPlace));
    Object.assign(last, { file: place['file'], line: Number(place['line']), column });
  }
}

/** The problems in the compiler's error stream, errors first. Its paths must be relative already. */
export function parseDiagnostics(stderr: string): Diagnostic[] {
  const all: Diagnostic[] = [];
  const lines = stderr.split('\n').map((line) => line.trim().slice(0, LONGEST_LINE));
  for (const [index, line] of lines.entries()) {
    const isQuotedSource = CARET.test(lines[index + 1] ?? '');
    if (isQuotedSource || SUMMARY.test(line)) continue;
    const last = all.at(-1);
    const diagnostic = /^(at |data:)/.test(line) || HINT.test(line) ? undefined : diagnosticIn(line);
    if (diagnostic && last && ANNOUNCEMENT.test(last.message)) all[all.length - 1] = diagnostic;
    else if (diagnostic) all.push(diagnostic);
    else if (last) continued(last, line);
  }
  // Krate repeats its errors in a summary, and those of esbuild without their place.
  const located = new Set(all.flatMap(({ file, message }) => (file ? message : [])));
  const found = new Map<string, Diagnostic>();
  for (const diagnostic of all) {
    const { file, line, column, message } = diagnostic;
    const key = [file, line, column, message].join(':');
    if (!found.has(key) && (file || !located.has(message.replace(/^.*?: /, '')))) found.set(key, diagnostic);
  }
  return [...found.values()].sort((a, b) => a.severity.localeCompare(b.severity));
}

/** The lines of a failed run that its diagnostics do not tell, each once. Quoted source stays, with its caret. */
export function untoldLines(output: string, diagnostics: Diagnostic[]): string {
  const told = diagnostics
    .flatMap(({ message, hint }) => (hint ? [message, hint] : [message]))
    .filter(Boolean);
  const lines = output.replaceAll('\r', '').replace(NODE_FRAME, '').split('\n');
  const untold = lines.flatMap((line, index) => {
    const [text, next = ''] = [line.trim(), lines[index + 1]];
    if (CARET.test(next.trim())) return `${line}\n${next}`;
    const isFrame = CARET.test(text) || SUMMARY.test(text) || ANNOUNCEMENT.test(text);
    return isFrame || told.some((one) => text.includes(one) || one.includes(text)) ? [] : line;
  });
  return [...new Set(untold)].join('\n');
}
