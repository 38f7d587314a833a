import { type CommandLine, EXIT, type ExitCode } from './command-line.js';
import { withSite } from './one-shot.js';
import { readSettings } from './settings.js';
import { paint, printable, printJson, wantsJson } from './terminal.js';

interface Finding {
  rule: string;
  severity: string;
  message: string;
  hint?: string;
  /** The other keys say where, and differ between the kinds of site. */
  [where: string]: unknown;
}

interface Report {
  errors: number;
  warnings: number;
  failing: boolean;
  findings?: Finding[];
}

function describeFinding({ rule, severity, message, hint, category: _category, ...where }: Finding): string {
  const place = Object.entries(where)
    .filter(([, value]) => value !== undefined)
    .map(([name, value]) => `${name} ${[value].flat().join(', ')}`);
  const details = [place.join('  '), hint].filter(Boolean).map((line) => `\n  ${line}`);
  const label = paint(severity === 'error' ? 'red' : 'yellow', severity);
  return `${label} ${printable(`${rule}: ${message}${details.join('')}`)}\n`;
}

function describeReport({ errors, warnings, failing, findings = [] }: Report): string {
  const verdict = failing ? paint('red', 'Failed') : paint('green', 'Passed');
  return `${findings.map(describeFinding).join('')}${verdict}. Errors: ${errors}, warnings: ${warnings}.\n`;
}

export function run({ dir, options }: CommandLine): Promise<ExitCode> {
  const settings = readSettings(process.env, dir);
  return withSite(settings, options, async (callTool) => {
    const { reply } = await (settings.kind === 'krate'
      ? callTool('check', {})
      : callTool('automad_site', { action: 'check' }));
    const report = reply as Report;
    if (wantsJson(options)) printJson(report);
    else process.stdout.write(describeReport(report));
    return report.failing ? EXIT.failed : EXIT.ok;
  });
}
