import { packagePath } from '../src/common/package.js';
import { scratchFolder } from '../test/support/scratch.js';
import {
  type Costs,
  costsThrough,
  printCosts,
  requireEveryAction,
  type Script,
  type ScriptOptions,
} from './action-script.js';
import { median, printTable } from './figures.js';
import type { Interface } from './interfaces.js';
import { generateKrateProject, krateRoute } from './krate-project.js';
import { SITEWRIGHT, startServer } from './servers.js';
import { generateUnevenProject } from './uneven-project.js';

const apply = true;
const route = krateRoute(7);
const SCRIPT: Script = [
  ['list_routes'],
  ['read_content', { collection: 'posts' }],
  ['read_page', { route }],
  ['search_docs', { query: 'dynamic routes' }],
  ['list_files'],
  ['read_file', { path: 'krate.config.ts' }],
  ['read_files', { paths: [route, 'krate.config.ts'] }],
  ['search_project', { query: 'Heading 7<' }],
  ['find_references', { symbol: 'Card' }],
  ['edit_file', { path: route, find: 'Heading 7', replace: 'Heading', apply }],
  ['undo', { apply }],
  [
    'batch_edit',
    { edits: [route, krateRoute(8)].map((path) => ({ path, find: 'Heading', replace: 'H' })), apply },
  ],
  ['undo', { apply }],
  ['rename', { from: route, to: '/moved', redirect: true, apply }],
  ['undo', { apply }],
  ['edit_page', { route, find: 'function Page', replace: 'function Edited', apply }],
  ['read_page', { route, format: 'ast' }],
  ['edit_ast', (last) => ({ route, ast: JSON.stringify(last['ast']).replace('Edited', 'Page'), apply })],
  ['create_page', { route: '/pricing', apply }],
  ['wait', (last) => ({ change_id: last['change_id'] })],
  ['undo', { apply }],
  ['create_component', { name: 'PriceCard', apply }],
  ['undo', { apply }],
  ['create_file', { path: 'src/lib/a.ts', content: 'export const a = 1;\n', apply }],
  ['move_file', { from: 'src/lib/a.ts', to: 'src/lib/b.ts', apply }],
  ['delete_file', { path: 'src/lib/b.ts', apply }],
  ['create_file', { path: 'old/moved.md', content: 'Text\n', apply }],
  ['import_content', { path: 'old', collection: 'posts', apply }],
  ['undo', { apply }],
  ['undo', { apply }],
  ['create_content', { collection: 'posts', slug: 'new', data: { title: 'New' }, body: 'Text', apply }],
  ['edit_content', { collection: 'posts', slug: 'new', data: { title: 'Newer' }, apply }],
  ['undo', { apply }],
  ['undo', { apply }],
  ['list_changes'],
  ['build'],
  ['check'],
  ['screenshot', { route }],
];

/** Each runs on a new project and a new server, which has only listed its routes. */
const LARGE_JOBS: [string, string, object][] = [
  ['Search, one hit', 'search_project', { query: 'Heading 7<' }],
  ['Search by regular expression', 'search_project', { query: 'topic \\d+99\\.', regex: true }],
  [
    'Move a component that every page imports',
    'move_file',
    { from: 'src/components/card.tsx', to: 'src/ui/card.tsx', apply },
  ],
  [
    'Rename the folder of all entries',
    'rename',
    { from: 'src/content/posts', to: 'src/content/notes', apply },
  ],
];

async function timeOnNewProject(count: number, tool: string, args: object): Promise<number> {
  const root = scratchFolder();
  generateKrateProject(root, count);
  const server = await startServer([...SITEWRIGHT, root], {});
  await server.call('list_routes');
  const started = performance.now();
  await server.call(tool, args);
  const milliseconds = performance.now() - started;
  await server.close();
  return milliseconds;
}

export async function benchKrateScale(): Promise<void> {
  const rows = [];
  for (const [name, tool, args] of LARGE_JOBS) {
    const times = [];
    for (const count of [1250, 2500, 5000]) {
      const runs = [];
      for (let run = 0; run < 3; run++) runs.push(await timeOnNewProject(count, tool, args));
      times.push(median(runs));
    }
    rows.push([name, ...times]);
  }
  printTable('Large jobs in a Krate project', ['Job', 'ms, 2,500 files', 'ms, 5,000', 'ms, 10,000'], rows);
}

/** Without KRATE_BINARY, a stand-in compiler runs, so `build` and `check` say nothing about Krate's own speed. */
export async function benchKrateActions({ seed, rounds, rows }: ScriptOptions): Promise<void> {
  const env = { KRATE_BINARY: process.env['KRATE_BINARY'] ?? packagePath('test/krate/stand-in-krate.mjs') };
  async function costsOn(count: number, way: Interface): Promise<Costs> {
    const dir = scratchFolder();
    generateUnevenProject(dir, count, seed);
    await requireEveryAction({ dir, env }, SCRIPT, []);
    return costsThrough(way, { dir, env }, () => SCRIPT, rounds);
  }
  const large = await costsOn(2000, 'stdio');
  printCosts(
    'Every Krate tool, in ms, on an uneven project of 2,000 pages and 2,000 entries',
    [
      ['stdio', large],
      ['HTTP', await costsOn(2000, 'HTTP')],
      ['Command line', await costsOn(2000, 'Command line')],
      ['Reply tokens', large, 'tokens'],
      ['20 of each', await costsOn(20, 'stdio')],
    ],
    rows,
  );
}
