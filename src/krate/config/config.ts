import { existsSync, readFileSync } from 'node:fs';
import { isAbsolute, join, posix } from 'node:path';
import { ToolError } from '../../common/errors.js';
import { unlessMissing } from '../../common/files.js';
import { isRecord } from '../../common/records.js';
import { checkSyntax } from '../../workspace/syntax-checks.js';
import type { Workspace } from '../../workspace/workspace.js';
import { type Alias, ModuleResolver } from '../source/module-resolver.js';
import { COMPUTED, computedPaths, StaticModule, UNKNOWN_KEYS } from '../source/static-value.js';
import { installedCore } from './installed-core.js';

const CONFIG_FILES = ['ts', 'js', 'mjs', 'json'].map((extension) => `krate.config.${extension}`);

export interface KrateConfig {
  file: string;
  /** The config file and the project files that it imports. */
  sources: string[];
  /** All keys as written. A value that only running the file would give is `COMPUTED`. */
  values: Record<string, unknown>;
  /** Dotted paths of the computed values. "*" stands for keys that are not known. */
  computed: string[];
  /** These three are relative to the root, and hold Krate's default when they are computed. */
  pagesDir: string;
  outDir: string;
  publicDir: string;
  /** Empty, or a path with a leading and no trailing slash. */
  basePath: string;
  /** The `checks` key, when it is an object. */
  checks?: Record<string, unknown>;
  aliases: Alias[];
  /** True for a project on Krate 0.4 or older, which has no route groups and no slots. */
  legacy: boolean;
}

/** A folder of the config, relative to the root. */
export function folderOf(workspace: Workspace, value: unknown, fallback: string): string {
  if (typeof value !== 'string' || value === '') return fallback;
  const path = isAbsolute(value) ? (workspace.realName(value) ?? '..') : value.replaceAll('\\', '/');
  return posix.normalize(path).replace(/\/$/, '');
}

/** A sentence for replies that rest on one of these keys, if any of them is computed. */
export function computedNote(config: KrateConfig, ...keys: string[]): string | undefined {
  const unknown = keys.filter((key) => (config.values[key] ?? config.values[UNKNOWN_KEYS]) === COMPUTED);
  if (unknown.length === 0) return undefined;
  return `${unknown.join(' and ')} cannot be known, because ${config.file} computes values and is not run. The default was assumed.`;
}

function aliasesOf(paths: unknown, baseUrl: unknown): Alias[] {
  return Object.entries(isRecord(paths) ? paths : {}).flatMap(([name, targets]) =>
    [targets].flat().flatMap((target) => {
      if (typeof target !== 'string') return [];
      const path = posix.join(typeof baseUrl === 'string' ? baseUrl : '.', target);
      return {
        prefix: name.replace(/\*$/, ''),
        target: path.replace(/\*$/, ''),
        wildcard: name.endsWith('*'),
      };
    }),
  );
}

function isLegacy(declared: unknown, root: string, outDir: string): boolean {
  const { dependencies, devDependencies } = isRecord(declared) ? declared : {};
  const range = [dependencies, devDependencies].filter(isRecord).find((list) => list['@krate/core']);
  const wanted = /^[\^~=]?(\d+\.\d+)/.exec(
    installedCore(root)?.version ?? String(range?.['@krate/core']),
  )?.[1];
  if (wanted) return /^0\.[0-4]$/.test(wanted);
  return existsSync(join(root, outDir, 'manifest.json')) && !existsSync(join(root, outDir, '.krate'));
}

/** Reads krate.config.* without running it, and again whenever a file that it rests on has changed. */
export class ConfigReader {
  private known?: { config: KrateConfig; texts: Map<string, string | undefined> };

  constructor(private readonly workspace: Workspace) {}

  async read(): Promise<KrateConfig> {
    const { known } = this;
    if (known && [...known.texts].every(([path, text]) => this.textOf(path) === text)) return known.config;
    const texts = new Map<string, string | undefined>();
    const config = await this.load((path) => texts.set(path, this.textOf(path)).get(path));
    this.known = { config, texts };
    return config;
  }

  /** The config itself is read past the policy: a project that hides it still has routes. */
  private textOf(path: string): string | undefined {
    const absolute = join(this.workspace.root, path);
    if (!existsSync(absolute)) return undefined;
    if (!CONFIG_FILES.includes(path) && !this.workspace.permits(path, 'read')) return undefined;
    const bytes = unlessMissing(() => readFileSync(absolute));
    return bytes && new TextDecoder().decode(bytes);
  }

  private async load(textOf: (path: string) => string | undefined): Promise<KrateConfig> {
    const { workspace } = this;
    const file = CONFIG_FILES.find((name) => textOf(name) !== undefined);
    if (!file)
      throw new ToolError('NOT_FOUND', `The project has none of ${CONFIG_FILES.join(', ')}. Create one.`);
    const [problem] = await checkSyntax(file, textOf(file) ?? '');
    if (problem) {
      const place = `${file}:${problem.line}:${problem.column}`;
      throw new ToolError(
        'VALIDATION',
        `${place}: ${problem.message}. Repair the config with edit_page first.`,
      );
    }

    const { parseScript } = await import('../../workspace/parse-script.js');
    const resolver = new ModuleResolver(
      (path) => workspace.permits(path, 'read') && workspace.kindOf(path) === 'file',
    );
    const modules = new Map<string, StaticModule | undefined>();
    const open = (path: string): StaticModule | undefined => {
      const text = textOf(path) ?? '';
      try {
        const tree = parseScript(path, path.endsWith('.json') ? `export default ${text}` : text);
        return new StaticModule(tree, (specifier, name) => {
          const target = resolver.resolve(path, specifier);
          return (target && moduleAt(target)?.export(name)) ?? COMPUTED;
        });
      } catch {
        return undefined; // What does not parse cannot be known.
      }
    };
    const moduleAt = (path: string): StaticModule | undefined =>
      modules.has(path) ? modules.get(path) : modules.set(path, open(path)).get(path);

    const exported = moduleAt(file)?.result('default');
    const values = isRecord(exported) ? exported : { [UNKNOWN_KEYS]: COMPUTED };
    const sources = [...modules.keys()];
    const tsconfig = moduleAt('tsconfig.json')?.export('default');
    const options =
      isRecord(tsconfig) && isRecord(tsconfig['compilerOptions']) ? tsconfig['compilerOptions'] : {};
    const outDir = folderOf(workspace, values['outDir'], 'dist');
    return {
      file,
      sources,
      values,
      computed: computedPaths(values),
      pagesDir: folderOf(workspace, values['pagesDir'], 'src/pages'),
      outDir,
      publicDir: folderOf(workspace, values['publicDir'], 'public'),
      basePath: posix
        .join('/', typeof values['basePath'] === 'string' ? values['basePath'] : '')
        .replace(/\/$/, ''),
      checks: isRecord(values['checks']) ? values['checks'] : undefined,
      aliases: [
        ...aliasesOf(values['pathAliases'], values['tsBaseDir']),
        ...aliasesOf(options['paths'], options['baseUrl']),
      ],
      legacy: isLegacy(moduleAt('package.json')?.export('default'), workspace.root, outDir),
    };
  }
}
