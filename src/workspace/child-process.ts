import { type ChildProcess, spawnSync } from 'node:child_process';
import { stripVTControlCharacters } from 'node:util';
import spawn from 'cross-spawn';
import type { Call } from '../common/call.js';
import { errnoOf, ToolError } from '../common/errors.js';
import { redact } from '../common/secrets.js';

const DEFAULT_TIMEOUT_MS = 10 * 60 * 1000;
const DEFAULT_KEPT_CHARACTERS = 6000;
const HEARTBEAT_MS = 2000;
const OUR_VARIABLES = /^(AUTOMAD|SITEWRIGHT)_/i;

export interface ProcessOptions {
  cwd: string;
  env?: Record<string, string>;
}

export interface RunOptions extends ProcessOptions {
  call: Call;
  timeoutMs?: number;
  /** Of each stream. Longer output keeps its start and its end. */
  keptCharacters?: number;
}

export interface ProcessResult {
  ok: boolean;
  command: string;
  exitCode: number | null;
  durationMs: number;
  stdout: string;
  stderr: string;
  timedOut?: boolean;
}

const running = new Set<ChildProcess>();
process.on('exit', () => running.forEach(endProcessTree));

/** Starts a program with no shell and none of our settings. It ends, with its children, when we do. */
export function startProcess(command: string, args: string[], { cwd, env }: ProcessOptions): ChildProcess {
  const inherited = Object.entries(process.env).filter(([name]) => !OUR_VARIABLES.test(name));
  const child = spawn(command, args, {
    cwd,
    env: { ...Object.fromEntries(inherited), ...env },
    stdio: ['ignore', 'pipe', 'pipe'],
    // A process group of its own is what lets us end its children too.
    detached: process.platform !== 'win32',
    windowsHide: true,
  });
  running.add(child);
  child.once('exit', () => endProcessTree(child));
  return child;
}

export function endProcessTree(child: ChildProcess): void {
  if (!running.delete(child) || child.pid === undefined) return;
  try {
    if (process.platform !== 'win32') process.kill(-child.pid, 'SIGKILL');
    else if (child.exitCode === null) spawnSync('taskkill', ['/pid', String(child.pid), '/T', '/F']);
  } catch {
    // The whole group has ended already.
  }
}

class BoundedOutput {
  private start = '';
  private end = '';
  private dropped = 0;

  constructor(private readonly half: number) {}

  add(chunk: string): void {
    const room = this.half - this.start.length;
    this.start += chunk.slice(0, room);
    const end = this.end + chunk.slice(room);
    this.dropped += Math.max(0, end.length - this.half);
    this.end = end.slice(-this.half);
  }

  text(): string {
    const gap = this.dropped > 0 ? `\n[${this.dropped} characters not shown]\n` : '';
    return redact(stripVTControlCharacters(this.start + gap + this.end));
  }
}

/** Runs a program to its end. A failing exit is a result; a missing program or a cancel is thrown. */
export async function runProcess(
  command: string,
  args: string[],
  options: RunOptions,
): Promise<ProcessResult> {
  const { call, timeoutMs = DEFAULT_TIMEOUT_MS, keptCharacters = DEFAULT_KEPT_CHARACTERS } = options;
  call.signal.throwIfAborted();
  const started = performance.now();
  const child = startProcess(command, args, options);
  const output = {
    stdout: new BoundedOutput(keptCharacters / 2),
    stderr: new BoundedOutput(keptCharacters / 2),
  };
  let lastLine = command;
  let ticks = 0;
  const report = (): void => {
    call.progress(++ticks, undefined, redact(stripVTControlCharacters(lastLine)).slice(0, 200));
  };
  for (const name of ['stdout', 'stderr'] as const) {
    child[name]?.setEncoding('utf8').on('data', (chunk: string) => {
      output[name].add(chunk);
      lastLine = chunk.trimEnd().split('\n').at(-1) || lastLine;
      report();
    });
  }
  let timedOut: true | undefined;
  const end = (): void => endProcessTree(child);
  const heartbeat = setInterval(report, HEARTBEAT_MS);
  const timeout = setTimeout(() => {
    timedOut = true;
    end();
  }, timeoutMs);
  call.signal.addEventListener('abort', end);
  try {
    const exitCode = await new Promise<number | null>((resolve, reject) =>
      child.once('error', reject).once('close', resolve),
    );
    call.signal.throwIfAborted();
    return {
      ok: exitCode === 0,
      command: [command, ...args].join(' '),
      exitCode,
      durationMs: Math.round(performance.now() - started),
      stdout: output.stdout.text(),
      stderr: output.stderr.text(),
      timedOut,
    };
  } catch (error) {
    if (errnoOf(error) !== 'ENOENT') throw error;
    throw new ToolError(
      'UNSUPPORTED',
      `${command} is not installed, or not on the PATH. Install it and try again.`,
    );
  } finally {
    end();
    clearInterval(heartbeat);
    clearTimeout(timeout);
    call.signal.removeEventListener('abort', end);
  }
}
