import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { packagePath } from '../src/common/package.js';
import { startProxy } from '../test/support/proxy.js';
import { copyInstall, type Install, serveAutomad } from '../test/support/real-automad.js';
import { scratchFolder } from '../test/support/scratch.js';
import { hashOfSave, keepSaves } from '../test/support/stand-in/history.js';
import { type ActionCost, requireEveryAction, runScript, type Script } from './action-script.js';
import { generateAutomadSite, generatedUrl, RARE_WORD, THEME } from './automad-site.js';
import { printTable } from './figures.js';
import { SITEWRIGHT, startServer } from './servers.js';

const url = generatedUrl(7);
const section = generatedUrl(0);
const theme = THEME;
const SAVED = { title: 'Page 7', template: 'page', summary: 'As it was' };
const undo: Script[number] = ['site.undo'];
const base64 = readFileSync(packagePath('examples/automad-site/pages/shelf.jpg'), 'base64');

function script(): Script {
  const buildable = scratchFolder({
    'theme.json': '{"name":"Built"}',
    'page.php': '<html><head></head><body>@{ +main }</body></html>',
    'package.json': '{"scripts":{"build":"node -e 0"}}',
  });
  return [
    ['site.info'],
    ['site.health'],
    ['pages.list'],
    ['pages.get', { url }],
    ['site.search', { query: RARE_WORD }],
    ['pages.update', { url, fields: { summary: 'Changed' } }],
    ['site.wait', (last) => ({ change_id: last['change_id'] })],
    undo,
    ['pages.edit', { url, find: 'Marker', replace: 'Mark' }],
    undo,
    ['site.import', { path: 'post.md', target_url: url }],
    undo,
    ['site.replace', { query: RARE_WORD, replace: 'common' }],
    undo,
    [
      'pages.batch_update',
      { items: [1, 2, 3].map((number) => ({ url: generatedUrl(number), tags: ['batch'] })) },
    ],
    undo,
    ['pages.update', { url, tags: ['draft'], publish: false }],
    ['pages.discard_draft', { url }],
    ['pages.update', { url, tags: ['draft'], publish: false }],
    ['pages.publish', { url }],
    undo,
    undo,
    [
      'pages.create',
      { target_url: section, title: 'Fresh', fields: { '+main': '## Hello\n\nSome **text**.' } },
    ],
    undo,
    ['pages.history', { url }],
    ['pages.history_restore', { url, history_id: hashOfSave(SAVED) }],
    undo,
    ['site.rename_tag', { tag: 'garden', new_name: 'yard' }],
    undo,
    ['pages.duplicate', { url }],
    undo,
    ['pages.move', { url, target_url: '/' }],
    undo,
    ['site.redirects'],
    ['pages.delete', { url }],
    ['pages.trash_list'],
    ['pages.trash_restore', { url }],
    ['pages.create', { target_url: section, title: 'Doomed' }],
    ['pages.delete', { url: `${section}/doomed` }],
    ['pages.trash_delete', { url: '/.trash/doomed' }],
    ['site.history'],
    ['media.upload', { url, source: { base64, filename: 'shelf.jpg', mimeType: 'image/jpeg' } }],
    ['media.list', { url }],
    ['automad_pick_files', { url }],
    ['media.optimize', { url, filename: 'shelf.jpg' }],
    ['media.caption', { url, filename: 'shelf.jpg', caption: 'A shelf' }],
    ['media.rename', { url, filename: 'shelf.jpg', new_name: 'rack.jpg' }],
    ['media.move', { url, filename: 'rack.jpg', target_url: section }],
    ['media.delete', { url: section, filename: 'rack.jpg' }],
    ['shared.get'],
    ['shared.set', { fields: { sitename: 'Changed' } }],
    ['shared.set', { fields: { sitename: 'Draft' }, publish: false }],
    ['shared.discard_draft'],
    ['shared.set', { fields: { sitename: 'Benchmark' }, publish: false }],
    ['shared.publish'],
    ['shared.set_component', { name: 'Notice', content: 'Closed **today**.' }],
    ['shared.components'],
    ['shared.delete_component', { name: 'Notice' }],
    ['config.get'],
    ['config.set', { type: 'cache', payload: { cacheLifetime: 3600 } }],
    undo,
    ['config.cache_clear'],
    ['docs.list'],
    ['docs.search', { query: 'list the newest posts' }],
    ['docs.get', { slug: 'template-syntax' }],
    ['theme.list'],
    ['theme.files', { theme }],
    ['theme.read', { theme, path: 'page.php' }],
    ['theme.analyze', { theme }],
    ['theme.validate', { theme: 'automad/standard-lite' }],
    ['theme.schema', { theme }],
    ['theme.generate', { kind: 'nav' }],
    ['theme.diff', { theme, path: 'extra/a.php', content: '<p>@{ title }</p>' }],
    ['theme.write', { theme, path: 'extra/a.php', content: '<p>@{ title }</p>' }],
    ['theme.edit', { theme, path: 'extra/a.php', find: 'title', replace: 'sitename' }],
    ['theme.move_file', { theme, path: 'extra/a.php', to: 'extra/b.php' }],
    ['theme.delete_file', { theme, path: 'extra/b.php' }],
    ['theme.scaffold', { name: 'Fresh' }],
    ['theme.activate', { theme: 'fresh' }],
    undo,
    ['theme.uninstall', { theme: 'fresh' }],
    ['theme.install', { source: buildable, theme: 'built' }],
    ['theme.build', { theme: 'built', install: false }],
    ['theme.uninstall', { theme: 'built' }],
    [
      'site.batch',
      {
        calls: [
          { action: 'pages.update', url, tags: ['batch'] },
          { action: 'shared.set', fields: { sitename: 'Batch' } },
        ],
      },
    ],
    undo,
    ['pages.update', { url, tags: ['staged'], stage: 'job' }],
    ['stage.list', { stage: 'job' }],
    ['automad_review', { stage: 'job' }],
    ['stage.release', { stage: 'job' }],
    undo,
    ['pages.update', { url, tags: ['staged'], stage: 'job' }],
    ['stage.discard', { stage: 'job' }],
    ['site.backup', { path: 'backup' }],
    ['site.sync', { from: 'backup' }],
    ['pages.screenshot', { url }],
    ['site.check', { url }],
    ['site.add_language', { language: 'de' }],
    ['site.translations', { language: 'de', url: '/de' }],
    ['site.translate', (last) => ({ language: 'de', passages: last['passages'] })],
    undo,
    undo,
  ];
}

async function costsOn(
  install: Install,
  pages: number,
  store: 'folder' | 'live',
): Promise<Map<string, ActionCost>> {
  const root = copyInstall(install, generateAutomadSite(pages));
  keepSaves(join(root, 'pages', url), [{ time: '2026-01-04T10:00:00+00:00', data: SAVED }]);
  const automad = await serveAutomad(root);
  const proxy = await startProxy(automad.url);
  const live = { ...automad.env, AUTOMAD_URL: proxy.url, AUTOMAD_THEMES_PATH: join(root, 'packages') };
  const media = { AUTOMAD_MEDIA_PATH: scratchFolder({ 'post.md': '# Moved in\n\nText.\n' }) };
  const server =
    store === 'live'
      ? await startServer(SITEWRIGHT, { ...live, ...media })
      : await startServer([...SITEWRIGHT, root], media);
  try {
    // An import needs a public address and a test mail a server, but the benchmark stays on this machine.
    await requireEveryAction(server, script(), ['media.import', 'config.mail_test']);
    return await runScript(server, script(), 3, () => proxy.routes.length);
  } finally {
    for (const closable of [server, proxy, automad]) await closable.close();
  }
}

export async function benchAutomadActions(install: Install): Promise<void> {
  const [small, large, live] = [
    await costsOn(install, 20, 'folder'),
    await costsOn(install, 2000, 'folder'),
    await costsOn(install, 200, 'live'),
  ];
  printTable(
    'Every Automad action',
    [
      'Action',
      'Folder ms, 20 pages',
      'Folder ms, 2,000',
      'Live ms, 200',
      'Live requests',
      'Reply tokens, 2,000',
    ],
    [...large].map(([name, cost]) => [
      name,
      small.get(name)?.ms,
      cost.ms,
      live.get(name)?.ms,
      live.get(name)?.requests,
      cost.tokens,
    ]),
  );
}
