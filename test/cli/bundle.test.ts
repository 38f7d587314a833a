import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { png, source } from '../media/support.js';
import { agentFor } from '../protocol/connect.js';
import { fixtureSite } from '../support/fixture-site.js';
import { krateProject } from './shell.js';

// Most tests run the source. These reach the libraries and files that bundling could break or leave behind.
describe('the built bundle', () => {
  async function onAutomad() {
    const dir = fixtureSite();
    const agent = await agentFor({ dir, ownProcess: true });
    return { agent, read: (path: string) => readFileSync(join(dir, path), 'utf8') };
  }

  it('writes Markdown, measures an image and checks the site', async () => {
    const { agent, read } = await onAutomad();
    await agent.call('pages.create', {
      target_url: '/',
      title: 'Café',
      fields: { '+main': '[Gone](/gone)' },
    });
    expect(read('pages/cafe/data')).toContain('<a href=');
    await agent.call('media.upload', { source: source('a.png', png()) });
    expect((await agent.call('media.list')).files).toMatchObject([{ width: expect.any(Number) }]);
    expect(JSON.stringify((await agent.call('site.check')).findings)).toContain('/gone');
  });

  it('scaffolds a theme, and parses each kind of file that is written to it', async () => {
    const { agent, read } = await onAutomad();
    const theme = 'fresh';
    await agent.confirm('theme.scaffold', { name: 'Fresh' });
    expect(read(`packages/${theme}/theme.json`)).toContain('Fresh');
    const broken = { 'a.php': '<?php if (', 'a.css': 'a {', 'a.less': 'a {', 'a.js': 'if (', 'a.json': '{' };
    for (const [path, content] of Object.entries(broken))
      expect((await agent.fail('theme.write', { theme, path, content })).code, path).toBe('VALIDATION');
  });

  it('searches the knowledge base', async () => {
    const { agent } = await onAutomad();
    expect(JSON.stringify(await agent.call('docs.search', { query: 'pagelist' }))).toContain('pagelists');
  });

  it('parses and edits a Krate page', async () => {
    const dir = krateProject();
    const agent = await agentFor({ dir, ownProcess: true });
    const edit = { route: '/', find: '<h1>Home</h1>', apply: true };
    expect((await agent.fail('edit_page', { ...edit, replace: '<h1>' })).code).toBe('VALIDATION');
    await agent.call('edit_page', { ...edit, replace: '<h1>Start</h1>' });
    expect(readFileSync(join(dir, 'src/pages/index.tsx'), 'utf8')).toContain('<h1>Start</h1>');
  });
});
