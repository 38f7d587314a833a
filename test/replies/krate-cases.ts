import type { Case } from './transcript.js';

const moon = { collection: 'notes', slug: 'moon' };
const lead = { route: '/about', find: 'easy to find', replace: 'easy to spot' };
const magnification = 'src/components/magnification/magnification.tsx';

export const READS: Case[] = [
  { name: 'list_routes' },
  { name: 'read_page', args: { route: '/about' } },
  { name: 'read_page-all', args: { source: 'src/pages/404.tsx', format: 'all' } },
  { name: 'read_content', args: { collection: 'notes' } },
  { name: 'read_content-entry', args: moon },
  { name: 'search_docs', args: { query: 'dynamic routes', limit: 2 } },
  { name: 'list_files' },
  { name: 'read_file', args: { path: 'krate.config.ts' } },
  { name: 'read_files', args: { paths: ['src/pages/404.tsx', '.env'] } },
  { name: 'search_project', args: { query: 'binoculars show' } },
  { name: 'find_references', args: { symbol: 'Magnification' } },
  { name: 'read_page-nodes', args: { route: '/about', selector: 'p.lead' } },
  { name: 'list_changes', after: [['edit_page', lead]] },
  { name: 'wait', args: { change_id: 'c1' }, after: [['edit_page', lead]] },
];

/** They run on the stand-in compiler, and have neither a dry run nor an undo. */
export const BUILDS: Case[] = [{ name: 'build' }, { name: 'check' }];

export const WRITES: Case[] = [
  { name: 'create_page', args: { route: '/pricing' } },
  { name: 'edit_page', args: lead },
  {
    name: 'edit_ast',
    after: [['create_file', { path: 'src/limits.ts', content: "export const unit = 'mm';\n" }]],
    async args({ agent }) {
      const { ast } = await agent.call('read_page', { source: 'src/limits.ts', format: 'ast' });
      return { source: 'src/limits.ts', ast: JSON.parse(JSON.stringify(ast).replace('mm', 'cm')) };
    },
  },
  { name: 'edit_ast-node', args: { route: '/about', selector: 'h1 > JSXText', ast: 'About us' } },
  { name: 'edit_file', args: { path: magnification, find: 'default function', replace: 'function' } },
  { name: 'rename', args: { from: '/about', to: '/site/about', redirect: true } },
  { name: 'batch_edit', args: { edits: [lead, { op: 'create', path: 'public/a.txt', content: 'A\n' }] } },
  { name: 'create_file', args: { path: 'public/robots.txt', content: 'User-agent: *\n' } },
  { name: 'delete_file', args: { path: '/about' } },
  { name: 'move_file', args: { from: magnification, to: 'src/components/zoom.tsx' } },
  { name: 'create_component', args: { name: 'PriceCard', withCss: true } },
  {
    name: 'create_content',
    args: {
      collection: 'notes',
      slug: 'mars',
      data: { title: 'Mars', description: 'The red one.', date: '2026-12-01' },
      body: 'Look east.',
    },
  },
  { name: 'edit_content', args: { ...moon, data: { draft: true } } },
  {
    name: 'import_content',
    args: { path: 'old', collection: 'notes' },
    after: [['create_file', { path: 'old/2020-05-17-mars.md', content: 'Look east.\n' }]],
  },
  { name: 'undo', after: [['edit_page', lead]] },
];

/** No compiler is installed for these. */
export const ERRORS: Case[] = [
  { name: 'list_routes', args: { limit: -1 } },
  { name: 'read_page', args: { route: '/abuot' } },
  { name: 'read_content', args: { collection: 'note' } },
  { name: 'search_docs' },
  { name: 'list_files', args: { dir: 'src/page' } },
  { name: 'read_file', args: { path: '.env' } },
  { name: 'read_files' },
  { name: 'search_project', args: { query: '(', regex: true } },
  { name: 'find_references', args: { symbol: 'two words' } },
  { name: 'edit_file', args: { ...lead, expectedSha256: 'abc' } },
  { name: 'rename', args: { from: '/notes/moon', to: '/moon' } },
  { name: 'batch_edit', args: { edits: [{ op: 'move', path: '/about' }] } },
  { name: 'create_page', args: { route: '/about' } },
  { name: 'edit_page', args: { ...lead, find: 'easy to fnid' } },
  { name: 'edit_ast', args: { route: '/about', ast: '{}' } },
  { name: 'create_file', args: { path: 'src/broken.ts', content: 'export const = 1;\n' } },
  { name: 'delete_file', args: { path: 'src/pages/abuot.tsx' } },
  { name: 'move_file', args: { from: '/about', to: '/notes' } },
  { name: 'create_component', args: { name: 'Link' } },
  { name: 'create_content', args: { collection: 'notes', slug: 'mars', data: { title: 'Mars' } } },
  { name: 'edit_content', args: { ...moon, data: { draft: 'yes' } } },
  { name: 'import_content', args: { path: 'public', collection: 'notes' } },
  { name: 'build' },
  { name: 'check' },
  { name: 'screenshot', args: { route: '/about' } },
  { name: 'list_changes', args: { offset: -1 } },
  { name: 'wait', args: { change_id: 'c1' } },
  { name: 'undo' },
];

export const WITHOUT_SNAPSHOT = { screenshot: 'needs a browser' };
