import type { SiteReport } from '../automad/features/check/check-site.js';
import type { ProjectFinding, ProjectReport } from '../krate/audit/check.js';
import { type CommandLine, EXIT, type ExitCode } from './command-line.js';
import { chosenSettings } from './config-file.js';
import { withSite } from './one-shot.js';
import { paint, printable, printJson, wantsJson } from './terminal.js';

type CheckReport = SiteReport | ProjectReport;

/** A shell has room for all findings, where an agent gets them in parts. */
const ALL = { limit: Number.MAX_SAFE_INTEGER };

function placeOf(finding: ProjectFinding): string {
  const { url, document, component, field, block_id, theme, file, line, col, route, pages, count } = finding;
  const source = file && [theme ? `${theme}/${file}` : file, line, col].filter(Boolean).join(':');
  const shownOn = count ? `on ${count} pages` : (route ?? pages?.[0]);
  return [url, document, component, field, block_id && `block ${block_id}`, source, shownOn]
    .filter(Boolean)
    .join('  ');
}

function describeFinding(finding: ProjectFinding): string {
  const { severity, rule, message, hint } = finding;
  const lines = [`${rule}: ${message}`, placeOf(finding), hint].filter(Boolean);
  return `${paint(severity === 'error' ? 'red' : 'yellow', severity)} ${printable(lines.join('\n  '))}\n`;
}

function describeReport({ errors, warnings, failing, findings, checked, skipped = [] }: CheckReport): string {
  return [
    ...findings.map(describeFinding),
    ...skipped.map((note) => `${paint('dim', 'skipped')} ${printable(note)}\n`),
    failing ? paint('red', 'Failed.') : paint('green', 'Passed.'),
    ` Pages: ${checked.pages}, errors: ${errors}, warnings: ${warnings}.\n`,
  ].join('');
}

export function run(line: CommandLine): Promise<ExitCode> {
  const { options } = line;
  const settings = chosenSettings(line);
  return withSite(settings, options, async (callTool) => {
    const { reply } = await (settings.kind === 'krate'
      ? callTool('check', ALL)
      : callTool('automad_site', { action: 'check', ...ALL }));
    const report = reply as CheckReport;
    if (options.strict) Object.assign(report, { failOn: 'warning', failing: report.findings.length > 0 });
    if (wantsJson(options)) printJson(report);
    else process.stdout.write(describeReport(report));
    return report.failing ? EXIT.failed : EXIT.ok;
  });
}
