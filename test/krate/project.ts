import { cpSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { startAgent } from '../support/agent.js';
import { scratchFolder, writeFiles } from '../support/scratch.js';
import { prepareForRealKrate, REAL_KRATE } from './real-krate.js';

export const STAND_IN = fileURLToPath(new URL('stand-in-krate.mjs', import.meta.url));
const EXAMPLE = fileURLToPath(new URL('../../examples/krate-site', import.meta.url));

export const REAL = { KRATE_BINARY: REAL_KRATE ?? '' };

/** The environments in which builds with collections are tested, which the real 0.3.0 does not have. */
export const standIns: [string, Record<string, string>][] = [
  ['the stand-in for Krate 0.4', { KRATE_BINARY: STAND_IN, STAND_IN_RELEASE: '0.4' }],
  ['the stand-in for Krate 0.5', { KRATE_BINARY: STAND_IN }],
];

/** The same tests on all three hold the stand-in to what the real compiler prints. */
export const compilers: [string, Record<string, string>][] = [...standIns, ['the real Krate 0.3.0', REAL]];
export const isMissing = (env: Record<string, string>) => env.KRATE_BINARY === '';

export const page = (text: string) => `export default function Page() {\n  return <h1>${text}</h1>;\n}\n`;

export async function serve(root: string, env: Record<string, string> = {}) {
  const isReal = REAL_KRATE && env.KRATE_BINARY === REAL_KRATE;
  const agent = await startAgent({
    dir: root,
    env: { ...env, ...(isReal && (await prepareForRealKrate(root))) },
  });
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
