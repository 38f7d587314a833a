import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { copyExampleSite } from '../../scripts/example-site.js';
import { translationsOf } from '../languages/support.js';
import type { Agent } from '../support/agent.js';
import { scratchFolder, writeFiles } from '../support/scratch.js';
import { folderTarget, useSite } from '../support/sites.js';

/** The latest reply of each action, such as "pages.create". */
type Replies = Record<string, any>;

/** Makes the calls that a prompt spells out, in order. `fill` plays the model and gives each placeholder's value. */
async function follow(
  agent: Agent,
  name: string,
  args: Record<string, string>,
  fill: (replies: Replies) => Record<string, string> = () => ({}),
) {
  const { messages } = await agent.client.getPrompt({ name, arguments: args });
  const { tools } = await agent.client.listTools();
  const replies: Replies = {};
  for (const [, tool, json] of (messages[0].content as any).text.matchAll(/^ +automad_(\w+) (\{.*\})$/gm)) {
    const { action, ...given } = JSON.parse(json, (_key, value) => {
      if (typeof value !== 'string' || !/^<.+>$/.test(value)) return value;
      return fill(replies)[value.slice(1, -1)] ?? expect.unreachable(`No earlier step gave ${value}`);
    });
    const listed: any = tools.find((candidate) => candidate.name === `automad_${tool}`);
    expect(listed.inputSchema.properties.action.enum).toContain(action);
    replies[tool === 'read' ? action : `${tool}.${action}`] = await agent.confirm(listed.name, {
      action,
      ...given,
    });
  }
  return replies;
}

describe('following a prompt', () => {
  const context = useSite(folderTarget, {}, () => copyExampleSite(scratchFolder()));

  it.each([{ parent: '/blog', summary: 'Why we grow "without" peat' }, {}])(
    'create_blog_post publishes a post, given %o',
    async (args) => {
      const title = 'Peat & "Us"';
      const replies = await follow(context.agent, 'create_blog_post', { title, ...args }, (seen) => ({
        'blog url': seen['pages.list'].pages.find((page: any) => page.template === 'blog')?.url,
        'earlier post': '/blog/when-to-repot',
        template: seen['pages.get']?.template,
        'new url': seen['pages.create']?.url,
        markdown: 'Bogs store more carbon than forests.\n\n## What we use\n\nBark and coir.',
        tag: 'care',
      }));
      expect(replies['pages.update'].published).toBe(false);
      expect(replies['site.check'].findings ?? []).toEqual([]);
      const { url } = replies['pages.publish'];
      expect(url).toMatch(/^\/blog\/peat/);
      expect(context.site.stored(url).published).toMatchObject({ template: 'post', tags: 'care' });
      expect((await context.agent.call('pages.get', { url })).title).toBe(title);
      expect((await context.site.visit(url)).html).toContain('Bogs store more carbon');
    },
  );

  it('translate_site adds a language and publishes it', async () => {
    const replies = await follow(context.agent, 'translate_site', { language: 'de' }, (seen) => ({
      'id to translation': JSON.stringify(translationsOf(seen['site.translations']?.passages ?? [])),
    }));
    expect(replies['site.translate'].remaining).toBe(0);
    expect((await context.site.visit('/de/blog/when-to-repot')).html).toContain('WHEN TO REPOT');
  });

  it('scaffold_theme switches the site to a new theme', async () => {
    const args = { name: 'Night Garden', author: 'Acme' };
    const replies = await follow(context.agent, 'scaffold_theme', args, (seen) => ({
      slug: seen['theme.scaffold'].slug,
      kind: 'breadcrumbs',
      path: seen['theme.generate']?.path,
      content: seen['theme.generate']?.content,
    }));
    const { path, content } = replies['theme.generate'];
    expect(readFileSync(join(context.site.root, 'packages/night-garden', path), 'utf8')).toBe(content);
    expect(replies['theme.validate'].ok).toBe(true);
    expect(await context.site.visit('/about')).toEqual({
      status: 200,
      html: expect.stringContaining('night-garden'),
    });
  });

  it('analyze_theme leads to the broken line', async () => {
    const folder = join(context.site.root, 'packages/broken');
    writeFiles(folder, { 'theme.json': '{}', 'page.php': '<h1>@{ title }</h1>\n<@ if @{ textIntro } @>' });
    const replies = await follow(context.agent, 'analyze_theme', { theme: 'broken' }, (seen) => ({
      path: seen['theme.validate'].findings[0].path,
    }));
    rmSync(folder, { recursive: true });
    expect(replies['theme.validate'].findings[0]).toMatchObject({ severity: 'error', line: 2 });
    expect(replies['theme.schema'].fields.map((field: any) => field.name)).toEqual(['textIntro']);
    expect(replies['theme.read'].content).toContain('<@ if');
  });

  it('check_headless_setup gathers the state of the site and the endpoint', async () => {
    const replies = await follow(context.agent, 'check_headless_setup', {});
    expect(replies['site.health'].ok).toBe(true);
    expect(replies['config.get']).toHaveProperty('settings.cache.cacheEnabled');
    expect(replies['docs.get'].body).toContain('/_api/public/pagelist');
    expect(replies['site.info'].sitename).toBe('Fernhollow Nursery');
  });

  it('find_docs arrives at the answer', async () => {
    const replies = await follow(context.agent, 'find_docs', { topic: 'resize an "image"' }, (seen) => ({
      slug: seen['docs.search'].results[0].slug,
    }));
    expect(replies['docs.get'].body).toContain(':fileResized');
  });

  it('needs its required arguments', async () => {
    await expect(context.agent.client.getPrompt({ name: 'find_docs' })).rejects.toThrow('needs topic');
  });
});
