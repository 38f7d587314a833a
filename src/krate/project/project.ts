import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { OpenSite } from '../../actions/service.js';
import { fileStepKind } from '../../changes/file-steps.js';
import { SiteLock } from '../../changes/site-lock.js';
import { WritePath } from '../../changes/write-path.js';
import type { Call } from '../../common/call.js';
import { escapeRegExp } from '../../common/find-replace.js';
import { KnowledgeBase } from '../../knowledge/knowledge-base.js';
import { decodeText } from '../../workspace/text-file.js';
import { type Policy, watchPolicy } from '../../workspace/policy.js';
import { type ListedFile, type ListOptions, Workspace } from '../../workspace/workspace.js';
import { type BuiltHtml, builtHtml, whyBuildIsStale } from './built-html.js';
import { Compiler, type CompilerRun } from './compiler.js';
import { ConfigReader } from '../config/config-reader.js';
import type { KrateConfig } from '../config/config.js';
import { Masking } from '../config/masking.js';
import { type Manifest, readManifest } from './manifest.js';
import { listRoutes, type Route } from './routes.js';
import type { KrateSettings } from './settings.js';
import { Sources } from './sources.js';

export const POLICY_FILE = '.krate/mcp.json';
/** Most count only at the root, because a page folder may well be called "build". */
const GENERATED = ['node_modules', '/dist', '/build', '/.krate'];
const NOT_LISTED = [...GENERATED, '/out', '/.next', '/.cache', '/coverage'];

/** What every Krate tool is given. Each method reads the disk anew, so edits made elsewhere show at once. */
export class KrateProject implements OpenSite {
  readonly workspace: Workspace;
  readonly writes: WritePath;
  readonly compiler = new Compiler(this);
  readonly docs = new KnowledgeBase('krate');
  readonly configReader: ConfigReader;
  private readonly policy: () => Policy;
  private masked: { policy?: Policy; masking: Masking } = { masking: new Masking([]) };
  private readonly rootPattern: RegExp;
  private readonly closers: (() => Promise<void>)[] = [];

  constructor(readonly settings: KrateSettings) {
    this.workspace = new Workspace(settings.root, POLICY_FILE, GENERATED);
    this.policy = watchPolicy(this.workspace.root, POLICY_FILE, []);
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

  async config(): Promise<KrateConfig> {
    const config = await this.configReader.read();
    if (config.problem) throw config.problem;
    return config;
  }

  /** It works on a broken config too, since the file tools are how that gets repaired. */
  sources(): Promise<Sources> {
    return Sources.of(this);
  }

  /** While the policy is broken no file can be read, and the journal is masked as it last was. */
  masking(): Masking {
    try {
      const policy = this.policy();
      if (policy !== this.masked.policy) this.masked = { policy, masking: new Masking(policy.redact) };
    } catch {}
    return this.masked.masking;
  }

  /** A file's text, as a caller may see it. */
  shownText(path: string, bytes: Buffer = this.workspace.read(path)): string {
    return this.masking().text(decodeText(bytes, path));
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
  build(call: Call, ...flags: string[]): Promise<CompilerRun> {
    return this.compiler.run('build', call, flags);
  }

  /** The project's own files, without dependencies and build output. */
  async files(options: Omit<ListOptions, 'skip'> = {}): Promise<ListedFile[]> {
    return this.filesBy(await this.configReader.read(), options);
  }

  filesBy({ outDir }: KrateConfig, options: Omit<ListOptions, 'skip'> = {}): ListedFile[] {
    return this.workspace.list({ ...options, skip: new Set([...NOT_LISTED, `/${outDir}`]) });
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
