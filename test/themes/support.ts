import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, beforeEach } from 'vitest';
import { type Agent, startAgent } from '../support/agent.js';
import { scratchFolder, writeFiles } from '../support/scratch.js';

export const TINY_THEME = { 'theme.json': '{"name": "Tiny"}', 'page.php': '<h1>@{ title }</h1>\n' };

export function inFolder(folder: string, files: Record<string, string | Buffer>) {
  return Object.fromEntries(Object.entries(files).map(([path, content]) => [`${folder}/${path}`, content]));
}

/** Every file and folder below `root`, hidden ones too. */
export function treeOf(root: string) {
  return (readdirSync(root, { recursive: true }) as string[])
    .map((path) => path.replaceAll('\\', '/'))
    .sort();
}

/** Inside a `describe`: a server in docs mode, on a themes folder that holds just acme/tiny before each test. */
export function useThemesFolder(env: () => Record<string, string> = () => ({})) {
  const context = {
    agent: undefined as unknown as Agent,
    root: '',
    text: (path: string) => readFileSync(join(context.root, path), 'utf8'),
    put: (files: Record<string, string | Buffer>) => writeFiles(context.root, files),
  };
  beforeAll(async () => {
    context.root = scratchFolder();
    context.agent = await startAgent({
      env: { AUTOMAD_MODE: 'docs', AUTOMAD_THEMES_PATH: context.root, ...env() },
    });
  });
  beforeEach(() => {
    for (const name of readdirSync(context.root)) rmSync(join(context.root, name), { recursive: true });
    context.put(inFolder('acme/tiny', TINY_THEME));
  });
  afterAll(() => context.agent.close());
  return context;
}
