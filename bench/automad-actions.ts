import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { packagePath } from '../src/common/package.js';
import { startProxy } from '../test/support/proxy.js';
import { copyInstall, type Install, serveAutomad } from '../test/support/real-automad.js';
import { scratchFolder } from '../test/support/scratch.js';
import { hashOfSave, keepSaves } from '../test/support/stand-in/history.js';
import {
  type Costs,
  costsThrough,
  printCosts,
  requireEveryAction,
  type Script,
  type ScriptOptions,
} from './action-script.js';
import { generatedUrl, RARE_WORD, THEME } from './automad-site.js';
import type { Interface } from './interfaces.js';
import { generateUnevenSite } from './uneven-site.js';

const url = generatedUrl(7);
const section = generatedUrl(0);
const theme = THEME;
const SAVED = { title: 'Page 7', template: 'page', summary: 'As it was' };
const undo: Script[number] = ['site.undo'];
const base64 = readFileSync(packagePath('examples/automad-site/pages/shelf.jpg'), 'base64');

let backups = 0;

function script(): Script {
  const backup = `backup-${(backups += 1)}`;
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
    ['site.backup', { path: backup }],
    ['pages.update', { url, fields: { summary: 'Changed since the backup' } }],
    ['site.sync', { from: backup, prefer: 'source' }],
    ['pages.screenshot', { url }],
    ['site.check', { url }],
  ];
}

/** These rewrite every page several times, so they get a smaller site. */
const LANGUAGE_SCRIPT: Script = [
  ['site.add_language', { language: 'de' }],
  ['site.translations', { language: 'de', url: '/de' }],
  ['site.translate', (last) => ({ language: 'de', passages: last['passages'] })],
  undo,
  undo,
];

type Place = [store: 'folder' | 'live', pages: number];

async function costsOn(
  install: Install,
  { seed, rounds }: ScriptOptions,
  [store, pages]: Place,
  way: Interface,
  calls: () => Script = script,
): Promise<Costs> {
  const root = copyInstall(install, generateUnevenSite(pages, seed));
  keepSaves(join(root, 'pages', url), [{ time: '2026-01-04T10:00:00+00:00', data: SAVED }]);
  const automad = await serveAutomad(root);
  const proxy = await startProxy(automad.url);
  const live = { ...automad.env, AUTOMAD_URL: proxy.url, AUTOMAD_THEMES_PATH: join(root, 'packages') };
  const media = { AUTOMAD_MEDIA_PATH: scratchFolder({ 'post.md': '# Moved in\n\nText.\n' }) };
  const site = store === 'live' ? { env: { ...live, ...media } } : { dir: root, env: media };
  try {
    // An import needs a public address and a test mail a server, but the benchmark stays on this machine.
    await requireEveryAction(site, [...script(), ...LANGUAGE_SCRIPT], ['media.import', 'config.mail_test']);
    return await costsThrough(way, site, calls, rounds, () => proxy.routes.length);
  } finally {
    for (const closable of [proxy, automad]) await closable.close();
  }
}

export async function benchAutomadActions(install: Install, options: ScriptOptions): Promise<void> {
  const large = await costsOn(install, options, ['folder', 2000], 'stdio');
  const live = await costsOn(install, options, ['live', 200], 'stdio');
  printCosts(
    'Every Automad action, in ms, on an uneven folder of 2,000 pages',
    [
      ['stdio', large],
      ['HTTP', await costsOn(install, options, ['folder', 2000], 'HTTP')],
      ['Command line', await costsOn(install, options, ['folder', 2000], 'Command line')],
      ['Reply tokens', large, 'tokens'],
      ['20 pages', await costsOn(install, options, ['folder', 20], 'stdio')],
      ['Live, 200 pages', live],
      ['Its requests', live, 'requests'],
    ],
    options.rows,
  );
  const languages = (place: Place, way: Interface): Promise<Costs> =>
    costsOn(install, options, place, way, () => LANGUAGE_SCRIPT);
  const folder = await languages(['folder', 200], 'stdio');
  printCosts(
    'A second language, in ms, on an uneven folder of 200 pages',
    [
      ['stdio', folder],
      ['HTTP', await languages(['folder', 200], 'HTTP')],
      ['Command line', await languages(['folder', 200], 'Command line')],
      ['Reply tokens', folder, 'tokens'],
      ['Live, 20 pages', await languages(['live', 20], 'stdio')],
    ],
    options.rows,
  );
}
