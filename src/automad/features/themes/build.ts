import type { AtomicPlan, TaskPlan } from '../../../changes/plan.js';
import type { Call } from '../../../common/call.js';
import { ToolError } from '../../../common/errors.js';
import { isRecord } from '../../../common/records.js';
import { type ProcessResult, runProcess } from '../../../workspace/child-process.js';
import { findProgram } from '../../../workspace/find-program.js';
import { decodeText } from '../../../workspace/text-file.js';
import type { Workspace } from '../../../workspace/workspace.js';
import { refreshSite } from '../../steps/served-site.js';
import type { AutomadSite } from '../../steps/site.js';
import { themeRevision } from '../../steps/theme-folder-step.js';
import { JsonReader } from '../../templates/syntax/manifest.js';
import { resolveThemeKey } from '../../templates/theme-finder.js';

const KEPT_CHARACTERS = 3000;
const NPM_INSTALL_HOOKS = ['preinstall', 'install', 'postinstall', 'prepublish', 'prepare', 'dependencies'];
const COMPOSER_HOOK = /^(init|command|(pre|post)-.+)$/;
/** Every Automad package requires the installer, which only tells a site's Composer where to put it. */
const NO_LIBRARY = /^(php|ext-.+|automad\/package-installer)$/;

type Json = Record<string, unknown>;

interface Stage {
  /** Its field in the reply. */
  name: 'composer' | 'install' | 'build';
  program: string;
  args: string[];
  /** The theme's own scripts that it runs, as lines for the preview. */
  scripts: string[];
}

type StageResults = Partial<Record<Stage['name'], ProcessResult>>;

export interface BuildPreview {
  note?: string;
}

export interface BuildReply extends StageResults, BuildPreview {
  ok: boolean;
}

function readJson(themes: Workspace, path: string): Json | undefined {
  const bytes = themes.readIfThere(path);
  if (!bytes) return undefined;
  const { root, problems } = new JsonReader(decodeText(bytes, path), 'INVALID_JSON');
  if (problems[0]) throw new ToolError('VALIDATION', `${path}: ${problems[0].message} ${problems[0].fix}`);
  return root;
}

function section(json: Json, name: string): Json {
  return isRecord(json[name]) ? json[name] : {};
}

/** The scripts with these names, their pre and post hooks, and the scripts that they name in turn. */
function scriptsFrom(manifest: Json, names: string[]): string[] {
  const scripts = section(manifest, 'scripts');
  const lines: string[] = [];
  const wanted = new Set(names);
  for (const name of wanted) {
    for (const hook of [`pre${name}`, name, `post${name}`].filter((other) => Object.hasOwn(scripts, other))) {
      const command = [scripts[hook]].flat().join(' && ');
      lines.push(`${hook}: ${command}`);
      for (const word of command.match(/[\w:.-]+/g) ?? []) wanted.add(word);
      // Runners such as npm-run-all take "build:*" for a group of scripts.
      for (const [, prefix = ''] of command.matchAll(/(?<![\w:.-])([\w:.-]+:)\*/g))
        for (const other of Object.keys(scripts)) if (other.startsWith(prefix)) wanted.add(other);
    }
  }
  return [...new Set(lines)];
}

function composerStage(manifest: Json): Stage[] {
  const hooks = Object.keys(section(manifest, 'scripts')).filter((name) => COMPOSER_HOOK.test(name));
  const libraries = Object.keys(section(manifest, 'require')).filter((name) => !NO_LIBRARY.test(name));
  const hasWork = hooks.length > 0 || libraries.length > 0 || 'autoload' in manifest;
  if (!hasWork && !findProgram('composer')) return [];
  // Composer stops at a plugin that nobody has allowed, and Automad's installer is one.
  const plugins = section(manifest, 'config')['allow-plugins'] ? [] : ['--no-plugins'];
  const args = ['install', '--no-interaction', '--no-progress', ...plugins];
  return [{ name: 'composer', program: 'composer', args, scripts: scriptsFrom(manifest, hooks) }];
}

function npmStages(manifest: Json, install: boolean): Stage[] {
  const stage = (name: Stage['name'], args: string[], scripts: string[]): Stage[] => [
    { name, program: 'npm', args, scripts: scriptsFrom(manifest, scripts) },
  ];
  // Build tools are dev dependencies, which npm leaves out where NODE_ENV is production.
  const installArgs = ['install', '--include=dev', '--no-audit', '--no-fund'];
  return [
    ...(install ? stage('install', installArgs, NPM_INSTALL_HOOKS) : []),
    ...(section(manifest, 'scripts')['build'] ? stage('build', ['run', 'build'], ['build']) : []),
  ];
}

async function runStages(site: AutomadSite, cwd: string, stages: Stage[], call: Call): Promise<BuildReply> {
  const results: StageResults = {};
  try {
    for (const { name, program, args } of stages) {
      const result = await runProcess(program, args, { cwd, call, keptCharacters: KEPT_CHARACTERS });
      results[name] = result;
      if (!result.ok) break;
    }
  } catch (error) {
    await refreshSite(site);
    throw error;
  }
  return { ok: Object.values(results).every(({ ok }) => ok), ...results, note: await refreshSite(site) };
}

export async function planBuild(
  site: AutomadSite,
  theme: string,
  install: boolean = true,
): Promise<TaskPlan<BuildReply> | AtomicPlan<never, BuildReply, BuildPreview>> {
  const { themes } = site;
  const key = resolveThemeKey(themes.root, theme);
  const folder = themes.locate(key, 'write').real;
  const composer = install && readJson(themes, `${key}/composer.json`);
  const npm = readJson(themes, `${key}/package.json`);
  const stages = [...(composer ? composerStage(composer) : []), ...(npm ? npmStages(npm, install) : [])];
  const about = { summary: `Build the theme ${key}`, target: key };
  if (stages.length === 0) {
    const note = `${key} has no package.json with a build script, so it works as it is.`;
    return { ...about, steps: [], preview: { note }, reply: () => ({ ok: true, note }) };
  }
  const missing = stages.find(({ program }) => !findProgram(program));
  if (missing)
    throw new ToolError(
      'UNSUPPORTED',
      `Building ${key} needs ${missing.program}. Install it, or add it to the PATH.`,
    );
  const lines = stages.flatMap(({ program, args, scripts }) => [
    `$ ${program} ${args.join(' ')}`,
    ...scripts.map((script) => `  ${script}`),
  ]);
  return {
    ...about,
    irreversible: `These scripts${install ? ', and those of the packages they download,' : ''} run with your rights. Undo cannot take back what they write.`,
    // The revision binds a confirmation to the files that the scripts run.
    diff: [`in ${folder} (revision ${themeRevision(themes, key)})`, ...lines, ''].join('\n'),
    task: (call) => runStages(site, folder, stages, call),
  };
}
