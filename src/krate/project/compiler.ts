import { existsSync } from 'node:fs';
import { resolve, sep } from 'node:path';
import type { Call } from '../../common/call.js';
import { ToolError } from '../../common/errors.js';
import { runProcess } from '../../workspace/child-process.js';
import { findProgram } from '../../workspace/find-program.js';
import type { KrateProject } from './project.js';
import { type Diagnostic, parseDiagnostics } from './diagnostics.js';
import { installedCore } from '../config/installed-core.js';
import { keepEnvSecrets } from '../config/secrets.js';

const KEPT_CHARACTERS = 4 * 1024 * 1024;
const SHOWN_CHARACTERS = 3000;
const PAGE_LINE = /^\s*[▶>] .*\n/gm;

export interface CompilerRun {
  ok: boolean;
  diagnostics: Diagnostic[];
  /** The end of what the compiler printed, without its line for each page. */
  output: string;
  durationMs: number;
}

/** Runs the project's own Krate, one command at a time: two builds would empty each other's output. */
export class Compiler {
  /** When a build last failed on a file. It still wrote a manifest, without the pages that failed. */
  failedAt = 0;
  private queue: Promise<unknown> = Promise.resolve();

  constructor(private readonly project: KrateProject) {}

  get installed(): boolean {
    return this.command() !== undefined;
  }

  /** A failing run is a result. A missing compiler or a cancel is thrown. */
  run(command: 'build' | 'types', call: Call): Promise<CompilerRun> {
    const turn = this.queue.then(() => this.start(command, call));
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

  private async start(command: string, call: Call): Promise<CompilerRun> {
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
    const result = await runProcess(program, [...args, command], {
      cwd: project.workspace.root,
      keptCharacters: KEPT_CHARACTERS,
      call: {
        signal: call.signal,
        progress: (done, total, message) =>
          call.progress(done, total, message && project.withoutRoot(message)),
      },
    });
    const stderr = project.withoutRoot(result.stderr);
    const diagnostics = parseDiagnostics(stderr);
    if (
      command === 'build' &&
      !result.ok &&
      diagnostics.some(({ file, severity }) => file && severity === 'error')
    )
      this.failedAt = Date.now();
    const stopped = result.timedOut ? '\nThe compiler took too long and was stopped.' : '';
    const output = (project.withoutRoot(result.stdout).replace(PAGE_LINE, '') + stderr + stopped).trim();
    return {
      ok: result.ok,
      diagnostics,
      output: output.length > SHOWN_CHARACTERS ? `…${output.slice(-SHOWN_CHARACTERS)}` : output,
      durationMs: result.durationMs,
    };
  }

  /** A build starts by emptying outDir, which no undo could take back. */
  private async refuseToEmptySources(): Promise<void> {
    // The compiler has the last word on a config that does not parse.
    const config = await this.project.configIfValid();
    if (!config) return;
    const { outDir, pagesDir, publicDir, file } = config;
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
