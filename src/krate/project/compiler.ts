import { existsSync } from 'node:fs';
import { resolve, sep } from 'node:path';
import type { Call } from '../../common/call.js';
import { ToolError } from '../../common/errors.js';
import { runProcess } from '../../workspace/child-process.js';
import { findProgram } from '../../workspace/find-program.js';
import type { KrateProject } from './project.js';
import { type Diagnostic, isGateVerdict, parseDiagnostics } from './diagnostics.js';
import { type KrateFinding, parseFindings } from './findings.js';
import { installedCore } from '../config/installed-core.js';
import { keepEnvSecrets } from '../config/secrets.js';

const KEPT_CHARACTERS = 4 * 1024 * 1024;
const SHOWN_CHARACTERS = 3000;
const PAGE_LINE = /^[ \t]*(?:[▶>] .*|[✓+] .*\.html\b.*|\S+ \(hydration\))\r?\n/gm;
/** Node's trace of an error, which quotes whole modules as URLs. */
const TRACE_LINE = /^(?:[ \t]+at .*|data:.*|.{1000,}|[ \t]{200,}\^+)\r?\n/gm;

export interface CompilerRun {
  ok: boolean;
  diagnostics: Diagnostic[];
  /** What Krate's own quality gate has printed. */
  findings: KrateFinding[];
  /** The end of what the compiler printed, without its line for each page. */
  output: string;
  durationMs: number;
}

/** Runs the project's own Krate, one command at a time: two builds would empty each other's output. */
export class Compiler {
  /** When a build last failed on more than its findings. It still wrote a manifest, without the pages that failed. */
  failedAt = 0;
  private queue: Promise<unknown> = Promise.resolve();

  constructor(private readonly project: KrateProject) {}

  get installed(): boolean {
    return this.command() !== undefined;
  }

  /** A failing run is a result. A missing compiler or a cancel is thrown. */
  run(command: 'build' | 'types', call: Call, flags: string[] = []): Promise<CompilerRun> {
    const turn = this.queue.then(() => this.start(command, flags, call));
    this.queue = turn.catch(() => {});
    return turn;
  }

  private command(): string[] | undefined {
    const { binary } = this.project.settings;
    if (binary) return [existsSync(binary) ? resolve(binary) : binary];
    const wrapper = installedCore(this.project.workspace.root)?.wrapper;
    if (wrapper && existsSync(wrapper)) return [process.execPath, wrapper];
    const global = findProgram('krate');
    return global ? [global] : undefined;
  }

  private async start(command: string, flags: string[], call: Call): Promise<CompilerRun> {
    const { project } = this;
    const [program, ...args] = this.command() ?? [];
    if (!program) {
      throw new ToolError(
        'UNSUPPORTED',
        'The Krate compiler is not installed. Run "npm install --save-dev @krate/core" in the project, or set KRATE_BINARY.',
      );
    }
    if (command === 'build') await this.refuseToEmptySources();
    keepEnvSecrets(project.workspace.root);
    const shown = (text: string): string => project.masking().text(project.withoutRoot(text));
    const result = await runProcess(program, [...args, command, ...flags], {
      cwd: project.workspace.root,
      keptCharacters: KEPT_CHARACTERS,
      call: {
        signal: call.signal,
        progress: (done, total, message) => call.progress(done, total, message && shown(message)),
      },
    });
    const [stdout, stderr] = [shown(result.stdout), shown(result.stderr)];
    const diagnostics = await this.withSources(parseDiagnostics(stderr));
    const errors = diagnostics.filter(({ severity }) => severity === 'error');
    if (command === 'build' && !result.ok && !(errors.length > 0 && errors.every(isGateVerdict)))
      this.failedAt = Date.now();
    const stopped = result.timedOut ? '\nThe compiler took too long and was stopped.' : '';
    const output = (stdout.replace(PAGE_LINE, '') + stderr.replace(TRACE_LINE, '') + stopped).trim();
    return {
      ok: result.ok,
      diagnostics,
      findings: parseFindings(stdout + stderr),
      output: output.length > SHOWN_CHARACTERS ? `…${output.slice(-SHOWN_CHARACTERS)}` : output,
      durationMs: result.durationMs,
    };
  }

  /** Of a page whose generateStaticParams fails, Krate may print the file's name alone. */
  private async withSources(diagnostics: Diagnostic[]): Promise<Diagnostic[]> {
    const isBare = ({ file }: Diagnostic): boolean => /^\[[^/]+$/.test(file ?? '');
    const files = diagnostics.some(isBare) ? await this.project.files() : [];
    return diagnostics.map((diagnostic) => {
      if (!isBare(diagnostic)) return diagnostic;
      const [first, ...others] = files
        .map(({ path }) => path)
        .filter((path) => path.endsWith(`/${diagnostic.file}`));
      if (others.length === 0) return { ...diagnostic, file: first };
      return { ...diagnostic, file: undefined, hint: `It is in one of ${[first, ...others].join(', ')}.` };
    });
  }

  /** A build starts by emptying outDir, which no undo could take back. */
  private async refuseToEmptySources(): Promise<void> {
    const { outDir, pagesDir, publicDir, file } = await this.project.configReader.read();
    const at = (path: string): string => resolve(this.project.workspace.root, path) + sep;
    const lost = [pagesDir, publicDir].find((dir) => at(dir).startsWith(at(outDir)));
    if (lost) {
      throw new ToolError(
        'FORBIDDEN',
        `A build empties outDir ("${outDir}"), which would delete ${lost}. Give outDir a folder of its own in ${file}.`,
      );
    }
  }
}
