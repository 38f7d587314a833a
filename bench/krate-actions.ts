import { packagePath } from '../src/common/package.js';
import { scratchFolder } from '../test/support/scratch.js';
import { type ActionCost, requireEveryAction, runScript, type Script } from './action-script.js';
import { printTable } from './figures.js';
import { generateKrateProject, krateRoute } from './krate-project.js';
import { SITEWRIGHT, startServer } from './servers.js';

const apply = true;
const route = krateRoute(7);
const SCRIPT: Script = [
  ['list_routes'],
  ['read_content', { collection: 'posts' }],
  ['read_page', { route }],
  ['search_docs', { query: 'dynamic routes' }],
  ['list_files'],
  ['read_file', { path: 'krate.config.ts' }],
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
  ['create_content', { collection: 'posts', slug: 'new', data: { title: 'New' }, body: 'Text', apply }],
  ['edit_content', { collection: 'posts', slug: 'new', data: { title: 'Newer' }, apply }],
  ['undo', { apply }],
  ['undo', { apply }],
  ['list_changes'],
  ['build'],
  ['check'],
  ['screenshot', { route }],
];

/** Without KRATE_BINARY, a stand-in compiler runs, so `build` and `check` say nothing about Krate's own speed. */
export async function benchKrateActions(): Promise<void> {
  const costs: Map<string, ActionCost>[] = [];
  for (const count of [20, 2000]) {
    const root = scratchFolder();
    generateKrateProject(root, count);
    const compiler = process.env['KRATE_BINARY'] ?? packagePath('test/krate/stand-in-krate.mjs');
    const server = await startServer([...SITEWRIGHT, root], { KRATE_BINARY: compiler });
    await requireEveryAction(server, SCRIPT, []);
    costs.push(await runScript(server, SCRIPT, 5));
    await server.close();
  }
  const [small, large] = costs;
  printTable(
    'Every Krate tool',
    ['Tool', 'ms, 20 pages and entries', 'ms, 2,000', 'Reply tokens, 2,000'],
    [...(large ?? [])].map(([name, cost]) => [name, small?.get(name)?.ms, cost.ms, cost.tokens]),
  );
}
