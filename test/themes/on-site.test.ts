import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, beforeEach, describe, expect, it } from 'vitest';
import type { Agent } from '../support/agent.js';
import { paragraphs } from '../support/fixture-site.js';
import { writeFiles } from '../support/scratch.js';
import { allTargets, startSite, type TestSite } from '../support/sites.js';

const POSTS = ['/blog/second', '/blog/first', '/blog/custom'];

describe.each(allTargets)('themes on $name', (target) => {
  const isLive = target.store === 'api';
  let site: TestSite;
  let agent: Agent;
  const put = (files: Record<string, string>) => writeFiles(join(site.root, 'packages'), files);
  const html = async (url: string) => (await site.visit(url)).html;
  const siteTheme = () => site.stored('shared').published.theme;
  const toOther = { theme: 'test/other', template: 'page' };

  beforeAll(async () => {
    if (target.missing) return undefined;
    site = await startSite(target);
    return () => site.close();
  });
  beforeEach(async ({ skip }) => {
    skip(Boolean(target.missing));
    rmSync(join(site.root, 'packages/test'), { recursive: true });
    site.reset();
    agent = await site.startAgent({ env: { AUTOMAD_THEMES_PATH: join(site.root, 'packages') } });
    return () => agent.close();
  });

  it('keeps the theme.json of the theme in use', async () => {
    const manifest = { theme: 'test/plain', path: 'theme.json' };
    expect((await agent.fail('theme.delete_file', manifest)).code).toBe('CONFLICT');
    expect((await agent.fail('theme.move_file', { ...manifest, to: 'old.json' })).code).toBe('CONFLICT');
    await agent.confirm('theme.delete_file', { ...manifest, theme: 'test/other' });
    expect(existsSync(join(site.root, 'packages/test/other/theme.json'))).toBe(false);
  });

  it('names the pages that a theme would break, or switches them with it', async () => {
    site.editAsColleague('/about', 'published', { theme: 'test/plain' });
    const refusal = await agent.fail('theme.activate', { theme: 'other' });
    expect(refusal.details).toEqual({ missing: { post: POSTS }, pinned: { 'test/plain': ['/about'] } });
    expect((await agent.fail('theme.activate', { ...toOther, template: 'pgae' })).message).toContain('page');
    expect(await agent.call('theme.activate', toOther)).toMatchObject({
      allowed: 'pending',
      switched_from: { post: POSTS },
    });
    expect(siteTheme()).toBe('test/plain');

    expect(await agent.confirm('theme.activate', toOther)).toMatchObject({
      activated: true,
      pinned: { 'test/plain': ['/about'] },
    });
    expect(site.stored('shared').published).toMatchObject({ theme: 'test/other', sitename: 'Test Site' });
    for (const url of ['/', ...POSTS]) expect(await html(url)).toMatch(/Other theme|test\/other/);
    expect(await html('/about')).not.toContain('Other theme');
    expect((await agent.call('theme.activate', toOther)).changed).toBe(false);

    await agent.confirm('site.undo');
    expect([siteTheme(), site.stored('/blog/first').published.template]).toEqual(['test/plain', 'post']);
    expect((await site.visit('/blog/first')).status).toBe(200);
  });

  it('keeps a theme that pages are pinned to, until they are unpinned', async () => {
    site.editAsColleague('/about', 'published', { theme: 'test/other' });
    expect((await agent.fail('theme.uninstall', { theme: 'test/plain' })).code).toBe('CONFLICT');
    expect((await agent.fail('theme.uninstall', { theme: 'test/other' })).message).toContain('/about');
    site.editAsColleague('/about', 'draft', { theme: undefined });
    expect((await agent.fail('theme.uninstall', { theme: 'test/other' })).message).toContain('/about');
    await agent.confirm('pages.discard_draft', { url: '/about' });

    await agent.confirm('theme.activate', { theme: 'test/plain', unpin: true });
    await agent.confirm('theme.uninstall', { theme: 'test/other' });
    expect(existsSync(join(site.root, 'packages/test/other'))).toBe(false);
    expect(site.stored('/about').published.theme).toBeFalsy();
    expect((await site.visit('/about')).status).toBe(200);
    await agent.confirm('site.undo');
    expect(existsSync(join(site.root, 'packages/test/other/page.php'))).toBe(true);
  });

  it("minds the published version behind someone else's draft, and never publishes the draft", async () => {
    site.editAsColleague('/blog/first', 'draft', {
      template: 'page',
      theme: 'test/plain',
      '+main': paragraphs('Secret plan'),
    });
    expect((await agent.fail('theme.activate', { theme: 'test/other' })).details.missing.post).toContain(
      '/blog/first',
    );
    if (isLive) expect((await agent.fail('theme.activate', toOther)).message).toContain('Publish or discard');
    else await agent.confirm('theme.activate', toOther);
    expect(siteTheme()).toBe(isLive ? 'test/plain' : 'test/other');
    expect(await site.visit('/blog/first')).toEqual({
      status: 200,
      html: expect.not.stringContaining('Secret plan'),
    });
    expect(site.stored('/blog/first').draft['+main']).toEqual(paragraphs('Secret plan'));
  });

  it('leaves a draft of the shared data unpublished', async () => {
    site.editAsColleague('shared', 'draft', { sitename: 'Secret name' });
    if (isLive) expect((await agent.fail('theme.activate', toOther)).code).toBe('CONFLICT');
    else await agent.confirm('theme.activate', toOther);
    const theme = isLive ? 'test/plain' : 'test/other';
    expect(site.stored('shared')).toMatchObject({
      published: { theme, sitename: 'Test Site' },
      draft: { theme, sitename: 'Secret name' },
    });
  });

  it('switches both versions of a page with a draft of our own', async () => {
    await agent.call('pages.update', { url: '/blog/first', fields: { textTeaser: 'Later' }, publish: false });
    await agent.confirm('theme.activate', toOther);
    const { draft, published } = site.stored('/blog/first');
    expect([draft.template, draft.textTeaser, published.template, published.textTeaser]).toEqual([
      'page',
      'Later',
      'page',
      undefined,
    ]);
    expect((await site.visit('/blog/first')).status).toBe(200);
  });

  it('refuses a theme with a PHP error, and an undo that would break a page', async () => {
    put({ 'test/other/page.php': '<?php if ( ?>' });
    expect((await agent.fail('theme.activate', toOther)).message).toContain('page.php:1');
    put({ 'test/other/page.php': '<p>Fine</p>', 'test/other/wide.php': '<p>Wide</p>' });
    await agent.confirm('theme.activate', toOther);
    site.editAsColleague('/about', 'published', { template: 'wide' });
    expect((await agent.fail('site.undo')).message).toContain('/about');
    expect(siteTheme()).toBe('test/other');
  });

  it("never takes a page's template away, not by undo either", async () => {
    const file = { theme: 'test/plain', path: 'post.php' };
    expect((await agent.fail('theme.delete_file', file)).message).toContain('/blog/first');
    expect((await agent.fail('theme.move_file', { ...file, to: 'article.php' })).code).toBe('CONFLICT');
    await agent.confirm('theme.write', { ...file, path: 'wide.php', content: '<p>Wide</p>' });
    site.editAsColleague('/about', 'published', { template: 'wide' });
    expect((await agent.fail('site.undo')).message).toContain('/about');
    expect(existsSync(join(site.root, 'packages/test/plain/wide.php'))).toBe(true);
  });

  it('keeps a theme that the active one includes, and warns of blocks that name one', async () => {
    const pagelist = {
      id: 'a',
      type: 'pagelist',
      data: { file: '/test/other/blocks/pagelist/a.php' },
      tunes: [],
    };
    site.editAsColleague('/team', 'published', { '+main': { blocks: [pagelist] } });
    expect((await agent.call('theme.uninstall', { theme: 'test/other' })).reason).toContain('/team');
    put({ 'test/plain/post.php': '<@ ../other/page.php @>' });
    expect((await agent.fail('theme.uninstall', { theme: 'test/other' })).message).toContain(
      'needs its files',
    );
  });

  it.runIf(isLive)('clears the cache once for a move, and writes even when it cannot', async () => {
    put({ 'test/plain/a.txt': 'a' });
    await agent.confirm('theme.move_file', { theme: 'test/plain', path: 'a.txt', to: 'b.txt' });
    site.proxy.routes.length = 0;
    await agent.confirm('site.undo');
    expect(site.proxy.routes).toEqual(['cache/clear']);
    site.proxy.inject('cache/clear', ({ response }) => response.writeHead(502).end());
    const reply = await agent.confirm('theme.delete_file', { theme: 'test/plain', path: 'a.txt' });
    expect(reply.note).toContain('cache');
    expect(existsSync(join(site.root, 'packages/test/plain/a.txt'))).toBe(false);
  });

  it.runIf(isLive && target.install)(
    'takes back a switch to a theme that fails only when it runs',
    async () => {
      put({ 'test/other/page.php': '<?php no_such_function(); ?>' });
      await expect(agent.confirm('theme.activate', toOther)).rejects.toThrow('no_such_function');
      expect([siteTheme(), site.stored('/blog/first').published.template]).toEqual(['test/plain', 'post']);
      expect((await site.visit('/blog/first')).status).toBe(200);
    },
  );

  it.runIf(target.install)('shows a scaffolded theme, an edit and its undo to visitors at once', async () => {
    await html('/about');
    await agent.confirm('theme.scaffold', { name: 'Fresh', theme: 'test/fresh' });
    await agent.confirm('theme.activate', { theme: 'fresh' });
    for (const url of ['/', '/blog/first'])
      expect(await html(url)).toContain('/packages/test/fresh/css/base.css');
    // Automad distrusts what it caches in the second of a change.
    await new Promise((resolve) => setTimeout(resolve, 2100));
    await html('/about');
    const edit = {
      theme: 'fresh',
      path: 'components/layout.php',
      find: '<body>',
      replace: '<body><p>Edited</p>',
    };
    await agent.confirm('theme.edit', edit);
    expect(await html('/about')).toContain('Edited');
    await agent.confirm('site.undo');
    expect(await html('/about')).not.toContain('Edited');
  });
});
