import { chmodSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { UNATTENDED } from '../../src/common/call.js';
import { runProcess } from '../../src/workspace/child-process.js';
import { openProject } from '../krate/project.js';
import { scratchFolder } from '../support/scratch.js';

function compiler(script: string) {
  const path = join(scratchFolder({ 'a $b; c.cjs': `#!/usr/bin/env node\n${script}` }), 'a $b; c.cjs');
  chmodSync(path, 0o755);
  return path;
}

/** An ended process that nobody has collected yet still answers a signal. */
function isRunning(pid: number) {
  try {
    process.kill(pid, 0);
    return process.platform !== 'linux' || !readFileSync(`/proc/${pid}/stat`, 'utf8').includes(') Z');
  } catch {
    return false;
  }
}

test('a program gets none of our settings, and its output is bounded and free of secrets', async () => {
  const script = `console.log('x'.repeat(1e6)); console.log(Object.keys(process.env).filter((name) => /^(AUTOMAD|SITEWRIGHT)_/.test(name)).length, 'ours');
    console.log(require('fs').readFileSync('.env', 'utf8'), process.env.DEPLOY_TOKEN, process.cwd());`;
  const env = {
    KRATE_BINARY: compiler(script),
    SITEWRIGHT_HTTP_TOKEN: 'ours',
    DEPLOY_TOKEN: 'from-the-shell',
  };
  const project = await openProject({ '.env': 'API_KEY="abc123xyz"\nMODE=dev' }, env);
  const { output } = await project.call('build');
  expect(output.length).toBeLessThan(4000);
  expect(output).toContain('\n0 ours\nAPI_KEY="[redacted]"\nMODE=dev [redacted] .');
});

test('a build reports progress, and a cancel ends its whole process tree', async () => {
  const script = `const child = require('child_process').spawn(process.execPath, ['-e', 'setInterval(() => {}, 1000)']);
    require('fs').writeFileSync('pids', process.pid + ' ' + child.pid); console.log('Building', process.cwd());`;
  const project = await openProject({}, { KRATE_BINARY: compiler(script) });
  const cancel = new AbortController();
  const messages: string[] = [];
  const onprogress = ({ message }: any) => {
    messages.push(message);
    if (message.startsWith('Building')) cancel.abort();
  };
  await expect(project.call('build', {}, { signal: cancel.signal, onprogress })).rejects.toThrow();
  expect(messages).toContain('Building .');
  const pids = project.read('pids').split(' ').map(Number);
  await vi.waitFor(() => expect(pids.filter(isRunning)).toEqual([]), 20_000);
  expect(await project.call('list_routes')).toEqual([]);
});

test('a program that takes too long is stopped', async () => {
  const options = { cwd: scratchFolder(), call: UNATTENDED, timeoutMs: 50 };
  expect(await runProcess(process.execPath, ['-e', 'setInterval(() => {}, 1000)'], options)).toMatchObject({
    ok: false,
    timedOut: true,
  });
});
