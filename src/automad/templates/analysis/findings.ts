import { type Code, positionsIn, type Problem, type Severity } from '../syntax/problems.js';
import { addTo } from './definitions.js';
import type { Theme } from './theme.js';

/** A problem and its file's path below the themes folder. */
export type Located = [path: string, problem: Problem];

export interface Finding {
  severity: Severity;
  code: Code;
  message: string;
  fix: string;
  /** Relative to the theme. Absent for a finding about the whole theme. */
  path?: string;
  line?: number;
  column?: number;
  /** How often the file has this finding, when more than once. The position is the first. */
  times?: number;
}

const RANK: Record<Severity, number> = { error: 0, warning: 1, info: 2 };

/** Errors first, then by file and position. */
export function findingsOf(located: Iterable<Located>, theme: Theme): Finding[] {
  const byFile = new Map<string, Problem[]>();
  for (const [path, found] of located) addTo(byFile, path, found);
  const findings: Finding[] = [];
  for (const file of [...byFile.keys()].sort()) {
    const positionOf = positionsIn(theme.sources.file(file)?.text ?? '');
    const path = theme.relative(file) || undefined;
    const seen = new Map<string, Finding>();
    const problems = byFile.get(file)?.sort((a, b) => (a.offset ?? 0) - (b.offset ?? 0)) ?? [];
    for (const { severity, code, message, fix, offset } of problems) {
      const same = seen.get(message);
      if (same) same.times = (same.times ?? 1) + 1;
      else
        seen.set(message, {
          severity,
          code,
          path,
          ...(offset !== undefined && positionOf(offset)),
          message,
          fix,
        });
    }
    for (const finding of seen.values()) findings.push(finding);
  }
  return findings.sort((a, b) => RANK[a.severity] - RANK[b.severity]);
}
