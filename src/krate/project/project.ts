import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { OpenSite } from '../../actions/service.js';
import { fileStepKind } from '../../changes/file-steps.js';
import { SiteLock } from '../../changes/site-lock.js';
import { WritePath } from '../../changes/write-path.js';
import type { Call } from '../../common/call.js';
import { escapeRegExp } from '../../common/find-replace.js';
import { KnowledgeBase } from '../../knowledge/knowledge-base.js';
import { type ListedFile, type ListOptions, Workspace } from '../../workspace/workspace.js';
import { type BuiltHtml, builtHtml, whyBuildIsStale } from './built-html.js';
import { Compiler, type CompilerRun } from './compiler.js';
import { ConfigReader, type KrateConfig } from '../config/config.js';
import { type Manifest, readManifest } from './manifest.js';
import { listRoutes, type Route } from './routes.js';
import type { KrateSettings } from './settings.js';

/** Most count only at the root, because a page folder may well be called "build". */
const GENERATED = ['node_modules', '/dist', '/build', '/.krate'];
const NOT_LISTED = [...GENERATED, '/out', '/.next', '/.cache', '/coverage'];

/** What every Krate tool is given. Each method reads the disk anew, so edits made elsewhere show at once. */
export class KrateProject implements OpenSite {
  readonly workspace: Workspace;
  readonly writes: WritePath;
  readonly compiler = new Compiler(this);
  readonly docs = new KnowledgeBase('krate');
  private readonly configReader: ConfigReader;
  private readonly rootPattern: RegExp;
  private readonly closers: (() => Promise<void>)[] = [];

  constructor(readonly settings: KrateSettings) {
    this.workspace = new Workspace(settings.root, '.krate/mcp.json', GENERATED);
    this.writes = new WritePath(
      settings.stateFolder,
      { file: fileStepKind(() => this.workspace) },
      settings.writeMode,
      { lock: new SiteLock(settings.stateFolder, [settings.stateFolder, settings.root]) },
    );
    this.configReader = new ConfigReader(this.workspace);
    const root = this.workspace.root.split(/[\\/]/).map(escapeRegExp).join('[\\\\/]');
    this.rootPattern = new RegExp(`(?<![\\w.-])${root}(?:([\\\\/])|(?![\\w-]))`, 'g');
  }

  config(): Promise<KrateConfig> {
    return this.configReader.read();
  }

  /** For the file tools, which are how a broken config gets repaired. */
  configIfValid(): Promise<KrateConfig | undefined> {
    return this.config().catch(() => undefined);
  }

  routes(): Promise<Route[]> {
    return listRoutes(this);
  }

  manifest(): Promise<Manifest | undefined> {
    return readManifest(this);
  }

  builtHtml(route: Route): Promise<BuiltHtml | undefined> {
    return builtHtml(this, route);
  }

  /** Undefined when the last build shows the project as it is now. */
  whyBuildIsStale(): Promise<string | undefined> {
    return whyBuildIsStale(this);
  }

  /** A failing build is a result. Without a compiler it throws UNSUPPORTED. */
  build(call: Call): Promise<CompilerRun> {
    return this.compiler.run('build', call);
  }

  /** The project's own files, without dependencies and build output. */
  async files(options: Omit<ListOptions, 'skip'> = {}): Promise<ListedFile[]> {
    const config = await this.configIfValid();
    return this.workspace.list({
      ...options,
      skip: new Set([...NOT_LISTED, `/${config?.outDir ?? 'dist'}`]),
    });
  }

  /** True for a file that exists and may be read. */
  hasFile(path: string): boolean {
    const { workspace } = this;
    return (
      existsSync(join(workspace.root, path)) &&
      workspace.permits(path, 'read') &&
      workspace.kindOf(path) === 'file'
    );
  }

  /** Text with every absolute path into the project made relative. */
  withoutRoot(text: string): string {
    return text.replace(this.rootPattern, (_path, slash?: string) => (slash ? '' : '.'));
  }

  onClose(closer: () => Promise<void>): void {
    this.closers.push(closer);
  }

  async close(): Promise<void> {
    await Promise.allSettled(this.closers.map((closer) => closer()));
  }
}
