import { cpSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { startAgent } from '../support/agent.js';
import { scratchFolder, writeFiles } from '../support/scratch.js';

export const STAND_IN = fileURLToPath(new URL('stand-in-krate.mjs', import.meta.url));
const EXAMPLE = fileURLToPath(new URL('../../examples/krate-site', import.meta.url));

/** The environments that builds are tested in: both releases of the stand-in, and the real compiler if named. */
export const compilers: [string, Record<string, string>][] = [
  ['the stand-in for Krate 0.4', { KRATE_BINARY: STAND_IN, STAND_IN_RELEASE: '0.4' }],
  ['the stand-in for Krate 0.5', { KRATE_BINARY: STAND_IN }],
];
if (process.env.KRATE_BINARY) compilers.push(['the real Krate', { KRATE_BINARY: process.env.KRATE_BINARY }]);

export const page = (text: string) => `export default function Page() {\n  return <h1>${text}</h1>;\n}\n`;

export async function serve(root: string, env: Record<string, string> = {}) {
  const agent = await startAgent({ dir: root, env });
  return {
    ...agent,
    root,
    apply: (name: string, args: object = {}) => agent.call(name, { ...args, apply: true }),
    refuse: (name: string, args: object = {}) => agent.fail(name, { ...args, apply: true }),
    resource: async (uri: string) =>
      ((await agent.client.readResource({ uri })).contents[0] as any).text as string,
    read: (path: string) => readFileSync(join(root, path), 'utf8'),
    has: (path: string) => existsSync(join(root, path)),
    write: (files: Record<string, string | Buffer>) => writeFiles(root, files),
  };
}

export type Project = Awaited<ReturnType<typeof serve>>;

/** A server on a new project that holds `files`. */
export function openProject(files: Record<string, string | Buffer> = {}, env?: Record<string, string>) {
  return serve(scratchFolder({ 'krate.config.ts': 'export default {};\n', ...files }), env);
}

/** A server on a copy of the example project. */
export function openExample(env?: Record<string, string>) {
  const root = scratchFolder();
  cpSync(EXAMPLE, root, { recursive: true });
  return serve(root, env);
}
