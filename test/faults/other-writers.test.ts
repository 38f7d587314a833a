import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { openDashboard } from '../support/dashboard.js';
import { type Exchange, isSave } from '../support/proxy.js';
import { realTargets, standInTargets, useSite } from '../support/sites.js';

const UPDATE = { url: '/about', fields: { intro: 'Ours' } };
const relay = async ({ forward, response }: Exchange, between = () => {}) => {
  const { reply, bytes } = await forward();
  between();
  response.writeHead(reply.statusCode!, reply.headers).end(bytes);
};

describe.each([standInTargets[1]!, ...realTargets])('beside other writers on $name', (target) => {
  const t = useSite(target);
  const html = async (url = '/about') => (await t.site.visit(url)).html;
  const theirDraft = (url = '/about') => t.site.editAsColleague(url, 'draft', { intro: 'Their secret' });
  const folders = (path: string) => {
    const folder = join(t.site.root, 'pages', path);
    return existsSync(folder) ? readdirSync(folder).filter((name) => !name.startsWith('.')) : [];
  };
  const dashboard = () =>
    openDashboard(
      (t.site.automad ?? t.site.standIn)!.url,
      target.standInBeta ?? Number(/beta\.(\d+)/.exec(target.name)![1]),
    );

  it('does not publish a draft that is saved right after ours', async () => {
    t.site.proxy.routes.length = 0;
    t.site.proxy.inject(isSave, (exchange) => relay(exchange, theirDraft));
    expect(await t.agent.fail('pages.update', UPDATE)).toMatchObject({
      code: 'CONFLICT',
      message: expect.stringContaining('nothing was published'),
    });
    expect(t.site.proxy.routes).not.toContain('page/publish');
    expect(t.site.stored('/about').draft.intro).toBe('Their secret');
    expect((await t.agent.call('site.history')).changes[0].status).toBe('failed');
  });

  it.each([
    ['pages.update', UPDATE],
    ['pages.batch_update', { items: [UPDATE, { ...UPDATE, url: '/contact' }] }],
  ])('%s takes back a draft that its publish has put live', async (action, args) => {
    const { intro } = t.site.stored('/about').published;
    t.site.proxy.inject('page/publish', (exchange) => (theirDraft(), relay(exchange)));
    expect(JSON.stringify(await t.agent.raw(action, args))).toContain('went live for a moment');
    expect(t.site.stored('/about')).toMatchObject({ published: { intro }, draft: { intro: 'Their secret' } });
  });

  it('stops a dashboard tab that was open before the edit', async () => {
    const { post } = await dashboard();
    await post('edit-lock/set', { setLockHandle: 'page-/about', setInstanceId: 'tab' });
    await t.agent.call('pages.update', { ...UPDATE, dry_run: true });
    const fromTab = { url: '/about', lockHandle: 'page-/about', instanceId: 'tab' };
    expect((await post('page/data', fromTab)).reloadDialog).toBeUndefined();
    await t.agent.call('pages.update', UPDATE);
    expect((await post('page/data', { ...fromTab, data: { title: 'Stale' } })).reloadDialog).toBeTruthy();
    expect(await html()).toContain('Ours');
  });

  it('plans again on what a tab saves between our read and our save', async () => {
    const { post } = await dashboard();
    t.site.proxy.inject(isSave, async (exchange) => {
      await post('edit-lock/set', { setLockHandle: 'page-/about', setInstanceId: 'tab' });
      t.site.editAsColleague('/about', 'published', { tags: 'theirs' });
      await relay(exchange);
    });
    expect((await t.agent.call('pages.update', UPDATE)).published).toBe(true);
    expect(t.site.stored('/about').published).toMatchObject({ intro: 'Ours', tags: 'theirs' });
  });

  it('leaves out a page of a batch that has changed since the batch was planned', async () => {
    t.site.proxy.inject('page/publish', (exchange) => relay(exchange, () => theirDraft('/contact')));
    const reply = await t.agent.call('pages.batch_update', {
      items: [UPDATE, { ...UPDATE, url: '/contact' }],
    });
    expect(reply.results.map(({ ok }) => ok)).toEqual([true, false]);
    expect(t.site.stored('/contact').draft.intro).toBe('Their secret');
  });

  it('loses no append that either of two servers has confirmed', async () => {
    const agents = [t.agent, await t.site.startAgent()];
    const confirmed: string[] = [];
    const append = async (agent, name: string) => {
      for (let number = 0; number < 5; number++) {
        const content = `Line ${name}${number}.`;
        if (!(await agent.raw('pages.edit', { url: '/about', append: content })).isError)
          confirmed.push(content);
      }
    };
    await Promise.all(agents.map((agent, index) => append(agent, 'ab'[index]!)));
    const text = JSON.stringify(await t.agent.call('pages.get', { url: '/about' }));
    expect(confirmed.length).toBeGreaterThan(4);
    for (const line of confirmed) expect(text.split(line), line).toHaveLength(2);
  }, 60_000);

  it('reports a publish that the site confirms but does not store', async () => {
    const file = join(t.site.root, 'pages/about/data');
    t.site.proxy.inject(
      'page/publish',
      ({ response }) => response.end(JSON.stringify({ code: 200, success: 'Published' })),
      Infinity,
    );
    const before = JSON.parse(readFileSync(file, 'utf8')).published;
    expect((await t.agent.fail('pages.update', { url: '/about', private: true })).message).toMatch(
      /did not store.*was not changed/,
    );
    expect(t.site.stored('/about')).toMatchObject({ published: before, draft: [] });
  });

  it('knows that a parent has just been made private', async () => {
    await t.agent.call('pages.list');
    t.site.editAsColleague('/blog', 'published', { private: true });
    expect((await t.agent.call('pages.update', { ...UPDATE, url: '/blog/second' })).published).toBe(false);
    t.site.editAsColleague('/blog', 'published', { private: false });
    const dry = await t.agent.call('pages.update', { url: '/blog/second', tags: ['x'], dry_run: true });
    expect(dry.would_publish).toBe(true);
    expect((await t.agent.call('pages.create', { target_url: '/blog', title: 'Third' })).published).toBe(
      true,
    );
  });

  it('names the change that stands in the way of an undo', async () => {
    for (const intro of ['One', 'Two'])
      await t.agent.call('pages.update', { url: '/about', fields: { intro } });
    expect((await t.agent.fail('site.undo', { change_id: 'c1' })).message).toContain('Undo c2 first');
  });

  it('says that a newly embedded component is only a draft', async () => {
    await t.agent.call('shared.set_component', { name: 'Old', content: 'Old' });
    const { embed } = await t.agent.call('shared.set_component', {
      name: 'New',
      content: 'New',
      publish: false,
    });
    expect((await t.agent.call('pages.edit', { url: '/about', append: embed })).notes).toEqual([
      expect.stringContaining('until the components are published'),
    ]);
  });

  it('names the children that stay unpublished', async () => {
    await t.agent.call('pages.create', { target_url: '/', title: 'A', publish: false });
    await t.agent.call('pages.create', { target_url: '/a', title: 'B', publish: false });
    await t.agent.call('pages.list');
    expect((await t.agent.confirm('pages.publish', { url: '/a' })).notes).toEqual([
      'Still unpublished below it: /a/b.',
    ]);
  });

  it('keeps the copy of a page with files a draft, whatever is toggled', async () => {
    writeFileSync(join(t.site.root, 'pages/about/note.txt'), 'A file');
    const { url } = await t.agent.confirm('pages.duplicate', { url: '/about' });
    for (const isPrivate of [true, false]) await t.agent.confirm('pages.update', { url, private: isPrivate });
    expect((await t.site.visit(url)).status).toBe(404);
  });

  it('edits values that Automad stores in its own way', async () => {
    t.site.editAsColleague('/about', 'published', { theme: 'test/other', template: undefined });
    const blocks = [{ type: 'paragraph', data: { text: 'Text', extra: { 0: 'a' } } }];
    await t.agent.confirm('pages.update', { url: '/about', fields: { '+main': { blocks } } });
    expect(t.site.stored('/about')).toMatchObject({ draft: [], published: { theme: 'test/other' } });
    expect(t.site.stored('/about').published.template).toBeUndefined();
  });

  describe('a colleague who saves while a change is cut short', () => {
    async function cutAfter(route: string, action: string, args: object, url: string) {
      const down = ({ response }: Exchange) => response.end('<h1>Down</h1>');
      t.site.proxy.inject(route, async (exchange) => {
        await exchange.forward();
        t.site.proxy.inject(() => true, down, Infinity);
        down(exchange);
      });
      await expect(t.agent.confirm(action, args)).rejects.toThrow('half done');
      t.site.proxy.clearFaults();
      t.site.editAsColleague(url, 'draft', { tags: 'theirs' });
      await t.agent.call('pages.update', { url: '/contact', tags: ['next'] });
      expect(t.site.stored(url).draft.tags).toBe('theirs');
      return (await t.agent.call('site.history')).changes[1];
    }

    it('keeps a restored page', async () => {
      await t.agent.confirm('pages.delete', { url: '/team/notes' });
      expect(await cutAfter('page/publish', 'site.undo', {}, '/team/notes')).toMatchObject({
        status: 'partial',
        error: expect.stringContaining('/team/notes'),
      });
    });

    it('does not make a change that took effect a failed one', async () => {
      expect((await cutAfter('page/publish', 'pages.update', UPDATE, '/about')).status).toBe('partial');
      await t.agent.confirm('pages.discard_draft', { url: '/about' });
      await t.agent.confirm('site.undo', { change_id: 'c1' });
      expect(await html()).not.toContain('Ours');
    });

    it('lets a rename finish', async () => {
      const rename = { url: '/about', title: 'Story' };
      expect((await cutAfter('page/publish', 'pages.update', rename, '/story')).status).toBe('applied');
    });

    it('leaves no copy behind', async () => {
      theirDraft();
      expect((await cutAfter('page/duplicate', 'pages.publish', { url: '/about' }, '/about')).status).toBe(
        'failed',
      );
      expect(folders('/')).not.toContain('about-copy');
    });
  });

  describe('publishing the draft of a colleague', () => {
    it.each([1, 2, 3, 4, 5, 6, Infinity])(
      'never lifts it, if the site goes away at write %d',
      async (number) => {
        const { intro } = t.site.stored('/about').published;
        const pages = folders('/');
        theirDraft();
        let writes = 0;
        const seen = new Set<string>();
        t.site.proxy.inject(
          ({ route }) => {
            const { draft, published } = t.site.stored('/about');
            seen.add(draft.intro ?? published.intro);
            return (writes += Number(/duplicate|discard|delete|publish$/.test(route))) >= number;
          },
          ({ response }) => response.end('<h1>Down</h1>'),
          Infinity,
        );
        await t.agent.confirm('pages.publish', { url: '/about' }).catch(() => {});
        t.site.proxy.clearFaults();
        await t.agent.call('pages.update', { url: '/contact', fields: { intro: 'Next' } });
        expect([...seen]).toEqual(['Their secret']);
        expect([folders('/'), folders('.trash')]).toEqual([pages, []]);
        expect(await html()).toContain('Their secret');
        await t.agent.confirm('site.undo', { change_id: 'c1' });
        expect(t.site.stored('/about')).toMatchObject({
          published: { intro },
          draft: { intro: 'Their secret' },
        });
      },
    );

    it('keeps a private version that was published by hand for undo', async () => {
      const { published } = t.site.stored('/about');
      const byHand = { ...published, ':lastPublished': undefined, private: true };
      writeFileSync(join(t.site.root, 'pages/about/data'), JSON.stringify({ published: byHand, draft: [] }));
      theirDraft();
      await t.agent.confirm('pages.publish', { url: '/about' });
      await t.agent.confirm('site.undo');
      expect(t.site.stored('/about').published).toMatchObject({ intro: published.intro, private: true });
    });

    it('leaves nothing behind of a page that was never published', async () => {
      await (
        await dashboard()
      ).post('page/add', { targetPage: '/blog', title: 'Theirs', theme_template: 'page' });
      const before = folders('blog');
      await t.agent.confirm('pages.publish', { url: '/blog/theirs' });
      expect([folders('blog'), folders('.trash')]).toEqual([before, []]);
      expect(readFileSync(join(t.site.root, 'pages/blog/index'), 'utf8')).not.toContain('copy');
    });

    it('says beforehand that it cannot be undone for the home page', async () => {
      theirDraft('/');
      t.site.proxy.routes.length = 0;
      expect((await t.agent.call('pages.publish', { url: '/' })).irreversible).toContain(
        'cannot bring it back',
      );
      await t.agent.confirm('pages.publish', { url: '/' });
      expect(t.site.proxy.routes).not.toContain('page/discard-draft');
      expect((await t.agent.fail('site.undo')).code).toBe('UNSUPPORTED');
    });

    it('does not undo to a version that was replaced behind a draft of ours', async () => {
      await t.agent.call('pages.update', { ...UPDATE, publish: false });
      const { draft, published } = t.site.stored('/about');
      const theirs = { ...published, intro: 'Newer', ':lastPublished': '2030-01-01T00:00:00+00:00' };
      writeFileSync(join(t.site.root, 'pages/about/data'), JSON.stringify({ draft, published: theirs }));
      t.site.dropCache();
      await t.agent.confirm('pages.publish', { url: '/about' });
      await t.agent.confirm('site.undo');
      expect(t.site.stored('/about').published.intro).toBe('Newer');
    });
  });
});
