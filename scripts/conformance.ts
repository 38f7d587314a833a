import { execFile, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer, request } from 'node:http';
import type { AddressInfo } from 'node:net';
import { homedir, tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { packagePath } from '../src/common/package.js';
import { run } from './run.js';

/** These need Node 22, so they live in a cache folder and not among our own packages. */
const TOOLS = {
  'conformance-2025': 'npm:@modelcontextprotocol/conformance@0.1.16',
  'conformance-2026': 'npm:@modelcontextprotocol/conformance@0.2.0-alpha.11',
  '@modelcontextprotocol/inspector': '2.12.0',
};
const TOOLS_FOLDER = join(homedir(), '.cache/sitewright/conformance');

/** The other scenarios call tools, prompts and resources that only the suite's own test server has. */
const COMMON = ['tools-list', 'resources-list', 'prompts-list', 'dns-rebinding-protection'];
const SUITES = [
  {
    tool: 'conformance-2025',
    options: [],
    scenarios: ['server-initialize', 'ping', ...COMMON, 'server-sse-multiple-streams'],
  },
  {
    tool: 'conformance-2026',
    options: ['--spec-version', '2026-07-28'],
    scenarios: [
      ...COMMON,
      'server-sse-multiple-streams',
      'caching',
      'http-header-validation',
      'sep-2164-resource-not-found',
      'server-stateless',
    ],
  },
];
/** Checks within server-stateless that call such tools. */
const NEED_TEST_SERVER = [
  'sep-2575-server-rejects-undeclared-capability',
  'sep-2575-missing-capability-http-400',
  'sep-2575-http-server-no-independent-requests-on-stream',
  'sep-2575-server-no-log-without-loglevel',
];

interface Check {
  id: string;
  status: string;
  errorMessage?: string;
}

const CLI = packagePath('dist/cli.js');
const scratch = mkdtempSync(join(tmpdir(), 'sitewright-conformance-'));
const settings = { SITEWRIGHT_STATE_DIR: scratch, SITEWRIGHT_HTTP_TOKEN: randomUUID() };

function installTools(): string {
  mkdirSync(TOOLS_FOLDER, { recursive: true });
  writeFileSync(join(TOOLS_FOLDER, 'package.json'), JSON.stringify({ private: true, dependencies: TOOLS }));
  run(
    'npm',
    ['install', '--prefix', TOOLS_FOLDER, '--ignore-scripts', '--no-audit', '--no-fund'],
    TOOLS_FOLDER,
  );
  if (Number.parseInt(process.versions.node) >= 22) return process.execPath;
  return run(
    'npx',
    ['--yes', '--package', 'node@22', '--', 'node', '--print', 'process.execPath'],
    TOOLS_FOLDER,
  );
}

const node22 = installTools();

function runTool(script: string, args: string[]): Promise<{ ok: boolean; stdout: string; stderr: string }> {
  const options = { cwd: scratch, env: { PATH: process.env['PATH'], HOME: scratch }, timeout: 120_000 };
  return new Promise((resolve) =>
    execFile(
      node22,
      [join(TOOLS_FOLDER, 'node_modules', script), ...args],
      options,
      (error, stdout, stderr) => resolve({ ok: !error, stdout, stderr }),
    ),
  );
}

function report(name: string, problems: string[]): void {
  console.log([`${problems.length > 0 ? 'FAILED' : 'ok'}  ${name}`, ...problems].join('\n    '));
  if (problems.length > 0) process.exitCode = 1;
}

/** The suite cannot send a token, so it talks to a loopback proxy that adds one and changes nothing else. */
async function withHttp(site: string, work: (url: string) => Promise<void>): Promise<void> {
  const server = spawn(process.execPath, [CLI, site, '--http', '0'], { env: settings });
  const [line] = await once(createInterface(server.stderr), 'line');
  const target = /Serving MCP at (\S+)/.exec(line)?.[1];
  if (!target) throw new Error(line);
  const proxy = createServer((incoming, outgoing) => {
    const headers = { ...incoming.headers, authorization: `Bearer ${settings.SITEWRIGHT_HTTP_TOKEN}` };
    const forwarded = request(target, { method: incoming.method, headers }, (reply) =>
      reply.pipe(outgoing.writeHead(reply.statusCode ?? 502, reply.headers)),
    );
    incoming.pipe(forwarded).on('error', () => outgoing.destroy());
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  await work(`http://127.0.0.1:${(proxy.address() as AddressInfo).port}/mcp`).finally(() => {
    proxy.close().closeAllConnections();
    server.kill();
  });
}

async function runScenarios(example: string, url: string): Promise<void> {
  for (const { tool, options, scenarios } of SUITES) {
    for (const scenario of scenarios) {
      const results = mkdtempSync(join(scratch, 'results-'));
      const args = ['server', '--url', url, '--scenario', scenario, '--output-dir', results, ...options];
      const { stdout, stderr } = await runTool(`${tool}/dist/index.js`, args);
      const all = readdirSync(results).flatMap((name): Check[] =>
        JSON.parse(readFileSync(join(results, name, 'checks.json'), 'utf8')),
      );
      const checks = all.filter(({ id }) => !NEED_TEST_SERVER.includes(id));
      const passed = checks.filter(({ status }) => status === 'SUCCESS').length;
      const problems = checks
        .filter(({ status }) => status === 'FAILURE' || status === 'WARNING')
        .map(({ id, errorMessage }) => `${id}: ${errorMessage}`);
      report(`${example} ${tool} ${scenario} (${passed} passed)`, passed > 0 ? problems : [stdout + stderr]);
    }
  }
}

async function lintSchemas(example: string, site: string): Promise<void> {
  const args = ['--cli', process.execPath, CLI, site, '--method', 'tools/list', '--strict'];
  const { ok, stdout, stderr } = await runTool(
    '@modelcontextprotocol/inspector/clients/launcher/build/index.js',
    args,
  );
  const clean = ok && stdout.includes('inputSchema') && stderr.trim() === '';
  report(`${example} Inspector strict schema lint`, clean ? [] : [stderr || stdout]);
}

try {
  for (const example of ['automad-site', 'krate-site']) {
    const site = packagePath('examples', example);
    await lintSchemas(example, site);
    await withHttp(site, (url) => runScenarios(example, url));
  }
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
