import spawn from 'cross-spawn';

/** Runs a program to its end and returns what it printed. A failure is thrown, with all its output. */
export function run(command: string, args: string[], cwd?: string, env?: NodeJS.ProcessEnv): string {
  const { status, error, stdout, stderr } = spawn.sync(command, args, {
    cwd,
    env: { ...process.env, ...env },
    encoding: 'utf8',
  });
  if (status === 0) return stdout.trim();
  throw new Error(`${[command, ...args].join(' ')} failed.\n${error?.message ?? stdout + stderr}`);
}
