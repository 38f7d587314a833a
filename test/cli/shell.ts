import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { CLI } from '../support/agent.js';
import { scratchFolder } from '../support/scratch.js';

export interface ShellOptions {
  cwd?: string;
  env?: Record<string, string>;
  /** Without it, stdin stays open. */
  input?: string;
}

/** Settings that run some code in the command's process before it starts. */
export function preload(code: string) {
  return { NODE_OPTIONS: `--import=data:text/javascript,${encodeURIComponent(code)}` };
}

/** Node has no pseudo-terminal of its own, so the pipes claim to be one. */
export const ON_TERMINAL = preload(`
  for (const stream of [process.stdin, process.stdout, process.stderr])
    Object.assign(stream, { isTTY: true, hasColors: () => !process.env.NO_COLOR });`);

/** Starts the built command. It ends with the test at the latest. */
export function startCommand(args: string[], { cwd = scratchFolder(), env, input }: ShellOptions = {}) {
  const child = spawn(process.execPath, [CLI, ...args], {
    cwd,
    env: { TMPDIR: process.env.TMPDIR, SITEWRIGHT_STATE_DIR: scratchFolder(), ...env },
  });
  const output = { stdout: '', stderr: '' };
  child.stdout.setEncoding('utf8').on('data', (chunk) => (output.stdout += chunk));
  child.stderr.setEncoding('utf8').on('data', (chunk) => (output.stderr += chunk));
  if (input !== undefined) child.stdin.end(input);
  const ended = once(child, 'close').then(([code]) => ({ code, ...output }));
  onTestFinished(async () => {
    child.kill('SIGKILL');
    await ended;
  });
  return { child, output, ended };
}

export async function sitewright(args: string[], options: ShellOptions = {}) {
  const result = await startCommand(args, { input: '', ...options }).ended;
  return { ...result, json: () => JSON.parse(result.stdout) };
}

/** Every file below a folder, with its bytes. */
export function snapshot(root: string) {
  const files = readdirSync(root, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const paths = files.map((entry) => join(entry.parentPath, entry.name));
  return Object.fromEntries(paths.map((path) => [path, readFileSync(path, 'latin1')]));
}

export function krateProject(files: Record<string, string> = {}) {
  return scratchFolder({
    'krate.config.ts': 'export default {};\n',
    'src/pages/index.tsx': 'export default function Home() {\n  return <h1>Home</h1>;\n}\n',
    ...files,
  });
}
