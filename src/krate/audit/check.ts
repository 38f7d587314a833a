import { setImmediate as breathe } from 'node:timers/promises';
import { type Finding, Findings, type Place, type Report } from '../../audit/findings.js';
import { hasExtension } from '../../audit/paths.js';
import { type Fault, quoted, type RuleId, suggester } from '../../audit/rules.js';
import { SiteAudit } from '../../audit/site-audit.js';
import type { Call } from '../../common/call.js';
import { ToolError } from '../../common/errors.js';
import { isRecord } from '../../common/records.js';
import { positionAt } from '../../workspace/syntax-checks.js';
import type { KrateProject } from '../project/project.js';
import type { KrateConfig } from '../config/config.js';
import type { CompilerRun } from '../project/compiler.js';
import { Dependencies } from '../project/dependencies.js';
import { type Diagnostic, isGateVerdict } from '../project/diagnostics.js';
import type { KrateFinding } from '../project/findings.js';
import { canonicalRoute } from '../project/manifest.js';
import { fits, paramsOf } from '../project/places.js';
import { cleanRoute, noSuchRoute, type Route } from '../project/routes.js';
import type { Sources } from '../project/sources.js';
import { Origins } from '../search/origins.js';
import { type LostTag, lostTags } from '../search/tags.js';
import { Budgets } from './budgets.js';
import { Locator } from './locator.js';
import { Output } from './output.js';
import { policyOf, unfollowed } from './policy.js';

const MOST_NAMED = 5;
/** The keys of the config from which Krate makes each tag. `site` has taken the place of `seo`. */
const SEO_HINTS: Partial<Record<Fault['rule'], [seo: string, site: string]>> = {
  'seo/canonical': ['Set seo.baseUrl.', 'Set site.url.'],
  'seo/og': ['Set seo.baseUrl and seo.siteName.', 'Set site.url and site.name.'],
  'seo/og-image': ['Set seo.image to a full https URL.', 'Set site.image to a full https URL.'],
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

/** Our findings, and those of Krate's own that add to them. */
class MergedFindings extends Findings {
  private readonly seen = new Set<string>();

  override add(fault: Fault, place: Place, shownOn?: string): void {
    this.seen.add(`${fault.rule} ${shownOn}`);
    super.add(fault, place, shownOn);
  }

  /** Where both have found a rule broken on a page, ours is kept, because it has the line. */
  addKrates(
    { rule, route, hint = 'Krate reports this as it builds.', ...finding }: KrateFinding,
    file?: string,
  ): void {
    if (!this.seen.has(`${rule} ${route}`))
      super.add({ ...finding, rule: rule as RuleId, hint }, { file }, route);
  }
}

/** Builds, as Krate's own check does. Without a compiler, a current build will do. */
async function refreshBuild(project: KrateProject, call: Call): Promise<CompilerRun | undefined> {
  if (project.compiler.installed) {
    const { checks, computed } = await project.configReader.read();
    // Without this flag, Krate's gate prints its errors but not its warnings.
    return project.build(call, ...(checks || computed.length > 0 ? ['--verbose'] : []));
  }
  const stale = await project.whyBuildIsStale();
  if (!stale) return undefined;
  throw new ToolError(
    'UNSUPPORTED',
    `check needs a current build, but ${stale}, and the Krate compiler is not installed. Run "npm install --save-dev @krate/core" in the project, or set KRATE_BINARY.`,
  );
}

/** Why a build failed. It is never empty for one that did. */
function errorsOf(run: CompilerRun | undefined): Diagnostic[] {
  if (!run || run.ok) return [];
  const errors = run.diagnostics.filter(({ severity }) => severity === 'error');
  return errors.length > 0
    ? errors
    : [{ severity: 'error', message: run.output.slice(-500) || 'The build failed.' }];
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

/** The built page shows no trace of a component that Krate has left out, so the sources are asked. */
function addLostTags(findings: Findings, sources: Sources, routes: Route[]): void {
  const [origins, dependencies] = [new Origins(sources), new Dependencies(sources)];
  const known = new Map<string, LostTag[]>();
  for (const { route, source } of routes) {
    for (const file of source ? [source, ...dependencies.of(source)] : []) {
      if (!known.has(file)) known.set(file, lostTags(origins, file));
      for (const { tag, offset, cause, repair } of known.get(file)!) {
        const { line, column } = positionAt(sources.text(file)!, offset);
        const fault: Fault = { rule: 'site/missing-component', message: `<${tag}> ${cause}.`, hint: repair };
        findings.add(fault, { file, line, col: column }, route);
      }
    }
  }
}

async function auditPages(
  project: KrateProject,
  only: string | undefined,
  findings: MergedFindings,
  krates: KrateFinding[],
  call: Call,
): Promise<{ pages: number; skipped: string[] }> {
  const [config, manifest, all] = await Promise.all([project.config(), project.manifest(), project.routes()]);
  const routes = new Map(all.filter(({ built }) => built).map((route) => [route.route.normalize(), route]));
  const chosen = [...routes.keys()].filter((route) => !only || fits(route, only));
  if (only && chosen.length === 0) throw await noSuchRoute(project, only);
  const output = new Output(project, config);
  const sources = await project.sources();
  const locator = new Locator(sources);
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
    const outline = html && (await audit.add(route, project.masking().text(html.toString())));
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
  addLostTags(
    findings,
    sources,
    chosen.map((route) => routes.get(route)!),
  );
  for (const finding of krates) {
    const route = canonicalRoute(finding.route).normalize();
    if (!only || fits(route, only)) findings.addKrates({ ...finding, route }, routes.get(route)?.source);
  }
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
  const run = await refreshBuild(project, call);
  const config = await project.configReader.read();
  const findings = new MergedFindings(policyOf(config));
  const errors = errorsOf(run);
  // Krate's own gate fails a build over the very findings that are wanted here.
  const isBuilt = errors.every(isGateVerdict);
  const { pages, skipped } = isBuilt
    ? await auditPages(project, only, findings, run?.findings ?? [], call)
    : { pages: 0, skipped: ['No other rule ran, because the build failed.'] };
  if (!isBuilt) for (const finding of run?.findings ?? []) findings.addKrates(finding);
  // Whatever the findings are, a build that failed never passes.
  if (!isBuilt || !findings.report({ limit: 1 }).failing) {
    for (const { message, hint, file, line, column } of errors)
      findings.add(
        { rule: 'build/error', message: message.slice(0, 500), hint },
        { file, line, col: column },
      );
  }
  const report = findings.report(args);
  const notes = [...skipped, ...unfollowed(config, run !== undefined && isBuilt)];
  return {
    ...report,
    findings: report.findings.map(({ rule, pages: shownOn, ...finding }) => ({
      rule,
      category: rule.includes('/') ? rule.split('/')[0] : 'custom',
      route: shownOn?.[0],
      ...finding,
      hint:
        (finding.file === config.file && SEO_HINTS[rule]?.[Number('site' in config.values)]) || finding.hint,
      pages: finding.count ? shownOn : undefined,
    })),
    checked: { pages },
    skipped: notes.length > 0 ? notes : undefined,
  };
}
