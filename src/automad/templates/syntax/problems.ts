export type Severity = 'error' | 'warning' | 'info';

/** Every finding code, with its usual severity. docs/reference.md lists them. */
export const SEVERITIES = {
  INVALID_VARIABLE: 'error',
  INVALID_STATEMENT: 'error',
  INVALID_OPTIONS: 'error',
  UNCLOSED_BLOCK: 'error',
  STRAY_END: 'error',
  STRAY_ELSE: 'error',
  BROKEN_COMMENT: 'error',
  LIMIT_EXCEEDED: 'error',
  PHP_SYNTAX: 'error',
  REMOVED_API: 'error',
  FOREIGN_SYNTAX: 'error',
  FILE_ENCODING: 'error',
  MISSING_INCLUDE: 'error',
  UNREADABLE_FILE: 'info',
  INCLUDE_CYCLE: 'error',
  UNKNOWN_CALL: 'error',
  UNKNOWN_EXTENSION: 'warning',
  DEFINITION_NOT_INCLUDED: 'warning',
  ENDLESS_RECURSION: 'error',
  OVERRIDE_IGNORED: 'warning',
  EARLY_REDIRECT: 'error',
  IGNORED_OPTION: 'warning',
  INVALID_OPTION_VALUE: 'error',
  INEFFECTIVE_SET: 'warning',
  BLOCK_TOO_LARGE: 'error',
  ZERO_OUTPUT: 'warning',
  UNKNOWN_VARIABLE: 'warning',
  UNKNOWN_PIPE: 'error',
  INVALID_PIPE_ARGUMENT: 'error',
  UNSAFE_VALUE: 'warning',
  JSON_ESCAPE_IN_HTML: 'warning',
  RELATIVE_ASSET: 'warning',
  MISSING_ASSET: 'warning',
  MISSING_HEAD: 'warning',
  NO_TEMPLATES: 'error',
  NO_404_TEMPLATE: 'info',
  MISSING_MANIFEST: 'error',
  INVALID_JSON: 'error',
  INVALID_MANIFEST_TYPE: 'error',
  INVALID_I18N_JSON: 'warning',
  INVALID_I18N_LABELS: 'error',
  INVALID_I18N_OPTIONS: 'error',
  INVALID_I18N_TOOLTIPS: 'error',
  METADATA_MISMATCH: 'info',
  UNUSED_FIELD: 'info',
  FIELD_HIDDEN_EVERYWHERE: 'warning',
  SELECT_WITHOUT_OPTIONS: 'warning',
  UNKNOWN_FIELD_PREFIX: 'info',
} as const satisfies Record<string, Severity>;

export type Code = keyof typeof SEVERITIES;

export interface Problem {
  code: Code;
  severity: Severity;
  /** Into the file's text. Absent for a problem of the whole file. */
  offset?: number;
  message: string;
  fix: string;
}

export function problem(code: Code, offset: number | undefined, message: string, fix: string): Problem {
  return { code, severity: SEVERITIES[code], offset, message, fix };
}

/** For a mistake that the text suggests but does not prove. */
export function asWarning(found: Problem): Problem {
  return { ...found, severity: 'warning' };
}

const LONGEST_EXCERPT = 70;

/** Source text on one short line, to quote in a message. */
export function excerpt(source: string): string {
  const line = source.slice(0, LONGEST_EXCERPT * 4).replace(/[ \t\r\n]+/g, ' ');
  return line.length > LONGEST_EXCERPT ? `${line.slice(0, LONGEST_EXCERPT)}…` : line;
}

/** Turns many offsets of one text into lines and columns, both from 1, without rereading it for each. */
export function positionsIn(text: string): (offset: number) => { line: number; column: number } {
  const starts = [0, ...Array.from(text.matchAll(/\r\n?|\n/g), (end) => end.index + end[0].length)];
  return (offset) => {
    let [low, high] = [0, starts.length];
    while (high - low > 1) {
      const middle = (low + high) >> 1;
      if ((starts[middle] ?? 0) <= offset) low = middle;
      else high = middle;
    }
    return { line: low + 1, column: offset - (starts[low] ?? 0) + 1 };
  };
}
