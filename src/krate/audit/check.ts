import { setImmediate as breathe } from 'node:timers/promises';
import { type Finding, Findings, type Report } from '../../audit/findings.js';
import { hasExtension } from '../../audit/paths.js';
import { type Fault, quoted, suggester } from '../../audit/rules.js';
import { SiteAudit } from '../../audit/site-audit.js';
import type { Call } from '../../common/call.js';
import { ToolError } from '../../common/errors.js';

import { isRecord } from '../../common/records.js';
import type { KrateProject } from '../project/project.js';
import type { KrateConfig } from '../config/config.js';
import type { Diagnostic } from '../project/diagnostics.js';
import { cleanRoute, fits, noSuchRoute, paramsOf, type Route } from '../project/routes.js';
import { Budgets } from './budgets.js';
import { Locator } from './locator.js';
import { Output } from './output.js';
import { policyOf, unfollowed } from './policy.js';

const MOST_NAMED = 5;
const SEO_HINTS: Partial<Record<Fault['rule'], string>> = {
  'seo/canonical': 'Set seo.baseUrl.',
  'seo/og': 'Set seo.baseUrl and seo.siteName.',
  'seo/og-image': 'Set seo.image to a full https URL.',
};

export interface CheckArguments {
  route?: string;
  offset?: number;
  limit?: number;
}

export interface ProjectFinding extends Finding {
  category?: string;
  /** The first route that shows it. */
  route?: string;
}

export interface ProjectReport extends Report {
  findings: ProjectFinding[];
  checked: { pages: number };
  skipped?: string[];
}

/** Builds, as Krate's own check does, and returns what keeps the project from building. */
async function refreshBuild(project: KrateProject, call: Call): Promise<Diagnostic[]> {
  if (!project.compiler.installed) {
    const stale = await project.whyBuildIsStale();
    if (!stale) return [];
    throw new ToolError(
      'UNSUPPORTED',
      `check needs a current build, but ${stale}, and the Krate compiler is not installed. Run "npm install --save-dev @krate/core" in the project, or set KRATE_BINARY.`,
    );
  }
  const { ok, diagnostics, output } = await project.build(call);
  if (ok) return [];
  const errors = diagnostics.filter(({ severity }) => severity === 'error');
  // Krate's own gate fails a build over the very findings that are wanted here.
  if (errors.some(({ message }) => message.startsWith('Checks:')) && !errors.some(({ file }) => file))
    return [];
  return errors.length > 0
    ? errors
    : [{ severity: 'error', message: output.slice(-500) || 'The build failed.' }];
}

/** What a server answers without a built page of that name. */
function openPatterns(routes: Route[], { values }: KrateConfig): string[] {
  const forwarded = [values['redirects'], values['rewrites']]
    .flat()
    .filter(isRecord)
    .map(({ source }) => source);
  const dynamic = routes.filter(
    ({ route, built }) => built && !built.staticOnly && paramsOf(route).length > 0,
  );
  return [
    '/api/*',
    ...dynamic.map(({ route }) => route),
    ...forwarded.filter((source) => typeof source === 'string'),
  ];
}

async function auditPages(
  project: KrateProject,
  only: string | undefined,
  findings: Findings,
  call: Call,
): Promise<{ pages: number; skipped: string[] }> {
  const [config, manifest, all] = await Promise.all([project.config(), project.manifest(), project.routes()]);
  const routes = new Map(all.filter(({ built }) => built).map((route) => [route.route.normalize(), route]));
  const chosen = [...routes.keys()].filter((route) => !only || fits(route, only));
  if (only && chosen.length === 0) throw await noSuchRoute(project, only);
  const output = new Output(project, config);
  const locator = new Locator(project, config);
  const budgets = new Budgets(config, output, manifest?.json['runtimeJS']);
  const patterns = openPatterns(all, config);
  const suggest = suggester();
  const audit = new SiteAudit(
    {
      addressOf: (route) => output.addressOf(route),
      pathOf: (url) => output.pathOf(url),
      async judgeTarget(path, use) {
        if (use === 'file' || hasExtension(path) || routes.has(path)) return undefined;
        if (patterns.some((pattern) => fits(path, pattern)) || output.page(path) || output.file(path))
          return undefined;
        const hint = suggest(path, routes.keys());
        return {
          rule: 'seo/broken-link',
          message: `There is no page at ${quoted(path)}.`,
          hint,
        };
      },
      locate: (fault, route) => locator.placeOf(fault, routes.get(route)!),
    },
    findings,
  );

  const unbuilt: string[] = [];
  for (const [index, route] of chosen.entries()) {
    await breathe(undefined, { signal: call.signal });
    const html = output.page(route);
    const outline = html && (await audit.add(route, html.toString()));
    if (!html) unbuilt.push(route);
    for (const fault of outline ? budgets.faults(route, html.length, outline) : [])
      audit.report(fault, route);
    call.progress(index + 1, chosen.length, 'Checking pages');
  }
  for (const route of audit.unseenTargets()) {
    const html = output.page(route);
    if (html) audit.addAnchors(route, html.toString());
  }
  audit.judgeAnchors();
  const note = `${unbuilt.length} routes have no built HTML to check, such as ${unbuilt.slice(0, MOST_NAMED).join(', ')}.`;
  return {
    pages: chosen.length - unbuilt.length,
    skipped: [...(unbuilt.length > 0 ? [note] : []), ...audit.skipped],
  };
}

export async function checkProject(
  args: CheckArguments,
  project: KrateProject,
  call: Call,
): Promise<ProjectReport> {
  const only = args.route && cleanRoute(args.route).normalize();
  const failures = await refreshBuild(project, call);
  const config = await project.config();
  const findings = new Findings(policyOf(config));
  for (const { message, hint, file, line, column } of failures)
    findings.add({ rule: 'build/error', message: message.slice(0, 500), hint }, { file, line, col: column });
  const { pages, skipped } =
    failures.length > 0
      ? { pages: 0, skipped: ['No other rule ran, because the build failed.'] }
      : await auditPages(project, only, findings, call);
  const report = findings.report(args);
  const notes = [...skipped, ...unfollowed(config)];
  return {
    ...report,
    findings: report.findings.map(({ rule, pages: shownOn, ...finding }) => ({
      rule,
      category: rule.split('/')[0],
      route: shownOn?.[0],
      ...finding,
      hint: (finding.file === config.file && SEO_HINTS[rule]) || finding.hint,
      pages: finding.count ? shownOn : undefined,
    })),
    checked: { pages },
    skipped: notes.length > 0 ? notes : undefined,
  };
}
