import { join } from 'node:path';
import { imageBlock, png, source } from '../media/support.js';
import { pageFile } from '../support/fixture-site.js';
import { hashOfSave, historyFile } from '../support/stand-in/history.js';
import { writeFiles } from '../support/scratch.js';
import { inFolder, TINY_THEME } from '../themes/support.js';
import type { Case } from './transcript.js';

const saved = { title: 'About', template: 'page', intro: 'Who we were' };
const revision = { url: '/about', history_id: hashOfSave(saved) };

/** Beside the fixture site: a page that shows an image, and a theme to install. */
export const EXTRA_FILES = {
  'pages/about/.history': historyFile([{ time: '2026-01-04T10:00:00+00:00', data: saved }]),
  'pages/contact/map.png': png(),
  'pages/contact/data': pageFile('contact', 'Contact', {
    hidden: true,
    '+main': { blocks: [imageBlock('/pages/contact/map.png')] },
  }),
  ...inFolder('downloads/tiny', TINY_THEME),
};

type Write = NonNullable<Case['after']>[number];

const about = { url: '/about' };
const map = { url: '/contact', filename: 'map.png' };
const plain = { theme: 'test/plain' };
const template = { ...plain, path: 'page.php' };

const update: Write = ['pages.update', { ...about, fields: { intro: 'What we do' } }];
const pageDraft: Write = ['pages.update', { ...update[1], publish: false }];
const sharedDraft: Write = ['shared.set', { fields: { sitename: 'Acme' }, publish: false }];
const deletion: Write = ['pages.delete', about];
const redirected: Write = ['pages.update', { url: '/blog', slug: 'journal', redirect: true }];
const german: Write = ['site.add_language', { language: 'de' }];
const component: Write = ['shared.set_component', { name: 'Banner', content: 'Open **daily**.' }];
const partial: Write = ['theme.write', { ...plain, path: 'nav.php', content: '<nav></nav>\n' }];

const staged: [string, object][] = [
  ['pages.create', { target_url: '/', title: 'Shop', date: '2027-01-01', stage: 'launch' }],
  ['pages.update', { url: '/about', fields: { intro: 'See our shop' }, stage: 'launch' }],
  ['pages.delete', { url: '/contact', stage: 'launch' }],
];

export const READS: Case[] = [
  { name: 'stage.list', args: { stage: 'launch' }, after: staged },
  { name: 'automad_review', args: { stage: 'launch' }, after: staged },
  { name: 'pages.update-staged', args: { url: '/about', title: 'About us', stage: 'launch' } },
  { name: 'pages.list' },
  { name: 'pages.list-modified', args: { sort: 'modified', fields_csv: 'intro', limit: 2 } },
  { name: 'pages.history', args: about },
  { name: 'pages.history-diff', args: revision },
  { name: 'pages.get', args: about },
  { name: 'pages.get-blocks', args: { ...about, format: 'blocks' } },
  { name: 'pages.trash_list', after: [deletion] },
  { name: 'media.list', args: { url: '/contact' } },
  { name: 'automad_pick_files', args: about },
  { name: 'shared.get' },
  { name: 'shared.components', after: [component] },
  { name: 'config.get' },
  { name: 'site.info' },
  { name: 'site.health' },
  { name: 'site.translations', args: { language: 'de', url: '/de' }, after: [german] },
  { name: 'site.redirects', after: [redirected] },
  { name: 'site.search', args: { query: 'first' } },
  { name: 'site.check', after: [deletion, ['pages.delete', { url: '/blog/first' }]] },
  { name: 'site.history', after: [update, deletion, ['site.undo', {}]] },
  { name: 'site.wait', args: { change_id: 'c1' }, after: [update] },
  { name: 'docs.list' },
  { name: 'docs.search', args: { query: 'include a file', limit: 2 } },
  { name: 'docs.get', args: { slug: 'template-syntax' } },
  { name: 'theme.list' },
  { name: 'theme.files', args: plain },
  { name: 'theme.read', args: template },
  { name: 'theme.diff', args: { ...template, content: '<h1>@{ title }</h1>\n' } },
  { name: 'theme.analyze', args: plain },
  { name: 'theme.validate', args: plain },
  { name: 'theme.schema', args: plain },
  { name: 'theme.generate', args: { kind: 'breadcrumbs' } },
];

export const WRITES: Case[] = [
  {
    name: 'pages.create',
    args: { target_url: '/blog', title: 'Third', date: '2026-05-01', fields: { '+main': 'Some *text*.' } },
  },
  { name: 'pages.update', args: update[1] },
  { name: 'pages.update-title', args: { url: '/blog/first', title: 'Opening' } },
  { name: 'pages.edit', args: { ...about, find: 'Text of', replace: 'More on' } },
  { name: 'pages.batch_update', args: { items: [update[1], { url: '/abuot', hidden: true }] } },
  { name: 'pages.publish', args: about, after: [pageDraft] },
  { name: 'pages.discard_draft', args: about, after: [pageDraft] },
  { name: 'pages.move', args: { url: '/blog/first', target_url: '/about' } },
  { name: 'pages.move-redirect', args: { url: '/blog/first', target_url: '/about', redirect: true } },
  { name: 'pages.move-reorder', args: { url: '/blog/first', position: 1 } },
  { name: 'pages.history_restore', args: revision },
  { name: 'pages.duplicate', args: about },
  { name: 'pages.delete', args: { url: '/blog' } },
  { name: 'pages.trash_restore', args: { url: '/.trash/about' }, after: [deletion] },
  { name: 'pages.trash_delete', args: { url: '/.trash/about' }, after: [deletion] },
  { name: 'media.upload', args: { ...about, source: source('Our Team.png') } },
  { name: 'media.optimize', args: map },
  { name: 'media.delete', args: map },
  { name: 'media.rename', args: { ...map, new_name: 'route.png' } },
  { name: 'media.move', args: { ...map, target_url: '/shared' } },
  { name: 'media.caption', args: { ...map, caption: 'How to find us' } },
  { name: 'shared.set', args: { fields: { sitename: 'Acme' } } },
  { name: 'shared.publish', after: [sharedDraft] },
  { name: 'shared.discard_draft', after: [sharedDraft] },
  { name: 'shared.set_component', args: component[1] },
  { name: 'shared.delete_component', args: { name: 'Banner' }, after: [component] },
  { name: 'config.set', args: { type: 'feed', payload: { feedEnabled: false } } },
  { name: 'config.set-sign-out', args: { type: 'sessionCookieSalt' } },
  {
    name: 'config.set-mail',
    args: { type: 'mail', payload: { from: 'shop@example.com', smtpPassword: 'Smtp-Pass-7' } },
  },
  { name: 'config.cache_clear' },
  { name: 'site.search-replace', args: { query: 'Text of', replace: 'All about' } },
  { name: 'site.replace', args: { query: '/blog/first', replace: '/blog/second' } },
  { name: 'site.rename_tag', args: { tag: 'news', new_name: 'journal' } },
  {
    name: 'site.import',
    args({ media }) {
      writeFiles(media!, { 'old/2020-05-17-hello.md': '---\naliases: [/hello]\nmood: fine\n---\nHello.\n' });
      return { path: 'old' };
    },
  },
  { name: 'site.undo', after: [update] },
  { name: 'site.add_language', args: german[1] },
  {
    name: 'site.translate',
    args: { language: 'de', passages: { '66Rv': 'Start', gone: 'Weg' } },
    after: [german],
  },
  {
    name: 'site.batch',
    args: {
      calls: [
        { action: 'pages.create', target_url: '/', title: 'Shop', date: '2027-01-01' },
        { action: 'pages.move', url: '/blog/first', target_url: '/shop' },
      ],
    },
  },
  { name: 'site.backup', args: { path: 'backup' } },
  {
    name: 'site.sync',
    args: { from: 'backup', prefer: 'source' },
    after: [['site.backup', { path: 'backup' }], update, ['pages.delete', { url: '/contact' }]],
  },
  { name: 'stage.release', args: { stage: 'launch' }, after: staged },
  { name: 'stage.discard', args: { stage: 'launch' }, after: staged },
  { name: 'theme.write', args: partial[1] },
  { name: 'theme.edit', args: { ...template, find: 'class="intro"', replace: 'class="lead"' } },
  { name: 'theme.delete_file', args: { ...plain, path: 'nav.php' }, after: [partial] },
  { name: 'theme.move_file', args: { ...plain, path: 'nav.php', to: 'parts/nav.php' }, after: [partial] },
  { name: 'theme.scaffold', args: { name: 'Fresh' } },
  { name: 'theme.install', args: ({ root }) => ({ source: join(root, 'downloads/tiny') }) },
  { name: 'theme.build-nothing-to-do', args: plain },
  { name: 'theme.activate', args: { theme: 'test/other', template: 'page' } },
  { name: 'theme.uninstall', args: { theme: 'test/other' } },
];

export const ERRORS: Case[] = [
  { name: 'pages.get', args: { url: '/abuot' } },
  { name: 'media.delete', args: { ...map, filename: 'mpa.png' } },
  { name: 'shared.set', args: { fields: { title: 'Acme' } } },
  { name: 'config.set', args: { type: 'cache', payload: { enabled: false } } },
  { name: 'site.undo' },
  { name: 'docs.get', args: { slug: 'template-sintax' } },
  { name: 'theme.write', args: { ...template, content: '<@ if @{ title } @>\n' } },
  { name: 'automad_pick_files', args: { url: '/abuot' } },
  { name: 'stage.release', args: { stage: 'launch' } },
  { name: 'automad_review', args: { stage: 'launch' } },
];

export const WITHOUT_SNAPSHOT = {
  'pages.screenshot': 'needs PHP and a browser',
  'media.import': 'needs the network',
  'config.mail_test': 'needs PHP and a mail server',
};
