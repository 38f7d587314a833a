import { existsSync, readFileSync, statSync } from 'node:fs';
import { join, posix } from 'node:path';
import { ToolError } from '../../common/errors.js';
import { unlessMissing } from '../../common/files.js';
import { isRecord } from '../../common/records.js';
import { checkSyntax } from '../../workspace/syntax-checks.js';
import type { Workspace } from '../../workspace/workspace.js';
import { computedPaths } from '../source/static-value.js';
import { aliasesOf } from './aliases.js';
import { folderOf, type KrateConfig } from './config.js';
import { extendedValues } from './extends.js';
import { installedCore } from './installed-core.js';
import { StaticFiles, type TextOf } from './static-files.js';

const CONFIG_FILES = ['ts', 'js', 'mjs', 'json'].map((extension) => `krate.config.${extension}`);
/** What may be read beyond the project's own files: a package, or a config of the workspace around it. */
const SHARED_CONFIG = /^(\.\.\/)*node_modules\/|^\.\.\/.*(config|preset)/i;

function isLegacy(declared: Record<string, unknown> = {}, root: string, outDir: string): boolean {
  const { dependencies, devDependencies } = declared;
  const range = [dependencies, devDependencies].filter(isRecord).find((list) => list['@krate/core']);
  const wanted = /^[\^~=]?(\d+\.\d+)/.exec(
    installedCore(root)?.version ?? String(range?.['@krate/core']),
  )?.[1];
  if (wanted) return /^0\.[0-4]$/.test(wanted);
  return existsSync(join(root, outDir, 'manifest.json')) && !existsSync(join(root, outDir, '.krate'));
}

function siteUrl({ site, seo }: Record<string, unknown>): URL | undefined {
  const written = (isRecord(site) && site['url']) || (isRecord(seo) && seo['baseUrl']);
  const url = typeof written === 'string' ? URL.parse(written) : null;
  return url?.protocol.startsWith('http') ? url : undefined;
}

async function problemOf(file: string | undefined, textOf: TextOf): Promise<ToolError | undefined> {
  if (!file)
    return new ToolError('NOT_FOUND', `The project has none of ${CONFIG_FILES.join(', ')}. Create one.`);
  const [problem] = await checkSyntax(file, textOf(file) ?? '');
  if (!problem) return undefined;
  const place = `${file}:${problem.line}:${problem.column}`;
  return new ToolError('VALIDATION', `${place}: ${problem.message}. Repair the config with edit_file first.`);
}

/** Reads krate.config.* without running it, and again whenever a file that it rests on has changed. */
export class ConfigReader {
  private known?: { config: KrateConfig; texts: Map<string, string | undefined> };

  constructor(private readonly workspace: Workspace) {}

  async read(): Promise<KrateConfig> {
    const { known } = this;
    if (known && [...known.texts].every(([path, text]) => this.textOf(path) === text)) return known.config;
    const texts = new Map<string, string | undefined>();
    this.known = { config: await this.readWith(texts), texts };
    return this.known.config;
  }

  /** The config as it would be with these texts, where undefined is a missing file. It adds what it reads. */
  async readWith(texts: Map<string, string | undefined>): Promise<KrateConfig> {
    const { workspace } = this;
    const inputs = new Set<string>();
    const textOf: TextOf = (path) => {
      inputs.add(path);
      return (texts.has(path) ? texts : texts.set(path, this.textOf(path))).get(path);
    };
    const file = CONFIG_FILES.find((name) => textOf(name) !== undefined);
    const problem = await problemOf(file, textOf);
    const [files, tsconfigs] = [new StaticFiles(textOf), new StaticFiles(textOf)];
    const values = problem ? {} : extendedValues(files, file!);
    const outDir = folderOf(workspace, values['outDir'], 'dist');
    const legacy = isLegacy(new StaticFiles(textOf).object('package.json'), workspace.root, outDir);
    const url = siteUrl(values);
    const basePath = values['basePath'] || (!legacy && url?.pathname);
    return {
      file: file ?? CONFIG_FILES[0]!,
      problem,
      values,
      computed: computedPaths(values),
      pagesDir: folderOf(workspace, values['pagesDir'], 'src/pages'),
      outDir,
      publicDir: folderOf(workspace, values['publicDir'], 'public'),
      origin: url?.origin,
      basePath: posix.join('/', typeof basePath === 'string' ? basePath : '').replace(/\/$/, ''),
      checks: isRecord(values['checks']) ? values['checks'] : undefined,
      aliases: aliasesOf(tsconfigs, values),
      legacy,
      sources: files.opened,
      tsconfigs: tsconfigs.opened,
      inputs,
    };
  }

  /** The config itself is read past the policy: a project that hides it still has routes. */
  private textOf(path: string): string | undefined {
    const absolute = join(this.workspace.root, path);
    if (!unlessMissing(() => statSync(absolute, { throwIfNoEntry: false }))?.isFile()) return undefined;
    const judged = SHARED_CONFIG.test(path) ? posix.basename(path) : path;
    if (!CONFIG_FILES.includes(path) && !this.workspace.permits(judged, 'read')) return undefined;
    const bytes = unlessMissing(() => readFileSync(absolute));
    return bytes && new TextDecoder().decode(bytes);
  }
}
