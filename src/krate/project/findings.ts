/** A line of the table that Krate's quality gate prints. It names no file. */
export interface KrateFinding {
  rule: string;
  severity: 'error' | 'warning';
  route: string;
  message: string;
  hint?: string;
}

const ROUTE = /^ {2}(\/.*)$/;
/** A rule's id is padded to the longest, and two spaces follow. */
const FINDING = /^ {4}([✗x!⚠]) (\S+) {2,}(\S.*)$/;
const HINT = /^ {8}(?:↳|->) hint: (.*)$/;

export function parseFindings(output: string): KrateFinding[] {
  const findings: KrateFinding[] = [];
  let route: string | undefined;
  for (const line of output.split(/\r?\n/)) {
    route = ROUTE.exec(line)?.[1] ?? route;
    const [, mark = '', rule, message] = FINDING.exec(line) ?? [];
    if (route && rule && message)
      findings.push({ rule, severity: /[✗x]/.test(mark) ? 'error' : 'warning', route, message });
    const [last, hint] = [findings.at(-1), HINT.exec(line)?.[1]];
    if (last && hint) last.hint = hint;
  }
  return findings;
}
