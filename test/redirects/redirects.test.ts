import { describe, expect, it } from 'vitest';
import { addManyPages, fixtureSite } from '../support/fixture-site.js';
import { folderTarget, realTargets, standInTargets, useSite } from '../support/sites.js';

const thorough = process.env.TEST_THOROUGH ? [realTargets.at(-1)!] : [];

describe.each([folderTarget, ...thorough])('redirects on $name', (target) => {
  const context = useSite(target);
  const confirm = (name: string, args: object = {}) => context.agent.confirm(name, args);
  const rename = (url: string, slug: string, more = {}) =>
    confirm('pages.update', { url, slug, redirect: true, ...more });

  /** All redirects, once each is seen to reach a page in one hop. */
  async function redirects() {
    const { site, agent } = context;
    const rows = (await agent.call('site.redirects')).redirects;
    for (const { from, to, problem } of rows) {
      expect(problem).toBeUndefined();
      expect(site.stored(from).published).toMatchObject({ hidden: true, url: to });
      if (site.automad) expect(await site.automad.locationOf(from)).toBe(to);
      expect((await site.visit(to.split('#')[0])).status).toBe(200);
    }
    return Object.fromEntries(rows.map(({ from, to }: any) => [from, to]));
  }
  const blogAt = (from: string, to: string) =>
    Object.fromEntries(['', '/second', '/first', '/custom'].map((rest) => [from + rest, to + rest]));

  it('keeps a whole section through moves, the way back, and their undo', async () => {
    const { agent, site } = context;
    const args = { url: '/blog', target_url: '/about' };
    expect(JSON.stringify(await agent.call('pages.move', args))).toMatch(/stops working.*redirect: true/);
    const asked = JSON.stringify(await agent.call('pages.move', { ...args, redirect: true }));
    expect(asked).toContain('/blog redirects there');
    expect(asked).not.toContain('stops working');

    expect(await confirm('pages.move', { ...args, redirect: true })).toMatchObject({ url: '/about/blog' });
    expect(await redirects()).toEqual(blogAt('/blog', '/about/blog'));
    await rename('/about/blog', 'news');
    const twice = { ...blogAt('/blog', '/about/news'), ...blogAt('/about/blog', '/about/news') };
    expect(await redirects()).toEqual(twice);
    await confirm('site.undo');

    await confirm('pages.move', { url: '/about/blog', target_url: '/', redirect: true });
    expect(await redirects()).toEqual(blogAt('/about/blog', '/blog'));
    await confirm('site.undo');
    expect(await redirects()).toEqual(blogAt('/blog', '/about/blog'));
    await confirm('site.undo');
    expect(await redirects()).toEqual({});
    expect((await site.visit('/blog/first')).html).toContain('Text of First');
  });

  it.runIf(process.env.TEST_THOROUGH)(
    'leaves older redirects at their addresses when the page above them moves',
    async () => {
      await rename('/blog/first', 'one');
      await rename('/blog', 'news');
      const all = await redirects();
      expect(all).toMatchObject({ '/blog/first': '/news/one', '/blog/one': '/news/one' });
      expect(all['/news/first']).toBeUndefined();
      await rename('/news', 'blog', { redirect: false });
      expect(await redirects()).toEqual({ '/blog/first': '/blog/one' });
    },
  );

  it('leads the addresses of a deleted page, and the links to it, to its successor', async () => {
    const { agent, site } = context;
    await rename('/blog', 'news');
    await confirm('pages.move', { url: '/news/custom', target_url: '/', redirect: true });
    const before = await redirects();
    const args = { url: '/news', redirect_to: '/about#news' };
    const { reason } = await agent.call('pages.delete', args);
    expect(reason).toContain('Visitors of /news are sent to /about#news.');
    expect(reason).not.toContain('stop working');

    expect(await confirm('pages.delete', args)).toMatchObject({ trashed: 4, trash_path: '/.trash/news' });
    const all = ['/blog', '/news'].flatMap((top) => [top, `${top}/first`, `${top}/second`]);
    expect(await redirects()).toEqual({
      ...Object.fromEntries(all.map((from) => [from, '/about#news'])),
      '/blog/custom': '/custom',
      '/news/custom': '/custom',
    });
    expect((await site.visit('/')).html).toContain('href="/about#news"');

    await confirm('site.undo');
    expect(await redirects()).toEqual(before);
    expect((await site.visit('/news/first')).html).toContain('Text of First');
    expect((await site.visit('/')).html).toContain('href="/news/first"');
  });

  it.each([
    ['/blog/first', 'could not reach /blog/first'],
    ['/team', 'could not reach /team'],
    ['/abuot', 'Did you mean /about'],
    ['www.example.com', 'takes a page URL'],
  ])('deletes no page in favour of %s', async (redirect_to, why) => {
    expect((await context.agent.fail('pages.delete', { url: '/blog', redirect_to })).message).toContain(why);
  });

  it('restores by its URL the page that was there last, and no redirect or older page', async () => {
    await confirm('pages.delete', { url: '/about', redirect_to: '/blog' });
    await confirm('pages.create', { target_url: '/', title: 'About', fields: { '+main': 'Second try' } });
    await confirm('pages.delete', { url: '/about', redirect_to: '/blog' });
    await confirm('pages.trash_restore', { url: '/about' });
    expect((await context.site.visit('/about')).html).toContain('Second try');
    expect(await redirects()).toEqual({});
  });

  it('takes a redirect to the dashboard for a working one', async () => {
    const { agent } = context;
    await confirm('pages.create', {
      target_url: '/',
      title: 'Sign in',
      hidden: true,
      fields: { url: '/dashboard' },
    });
    expect((await agent.call('site.redirects')).redirects).toEqual([{ from: '/sign-in', to: '/dashboard' }]);
  });

  it('gives its address to a new page, and keeps those below it', async () => {
    await rename('/blog', 'news');
    const reply = await confirm('pages.create', { target_url: '/', title: 'Blog' });
    expect(reply).toMatchObject({ url: '/blog', published: true });
    expect(Object.keys(await redirects())).toEqual(['/blog/second', '/blog/first', '/blog/custom']);
    await confirm('site.undo');
    expect(await redirects()).toEqual(blogAt('/blog', '/news'));
    const below = await context.agent.fail('pages.create', { target_url: '/blog', title: 'Lost' });
    expect(below.message).toContain('only a redirect to /news');
  });

  it('goes with its target, and comes back with it', async () => {
    await rename('/blog', 'news');
    await confirm('pages.delete', { url: '/news/first' });
    expect(Object.keys(await redirects())).toEqual(['/blog', '/blog/second', '/blog/custom']);
    await confirm('pages.trash_restore', { url: '/news/first' });
    await confirm('pages.delete', { url: '/news' });
    expect(await redirects()).toEqual({});
    await confirm('site.undo');
    expect(await redirects()).toEqual(blogAt('/blog', '/news'));
  });

  it.runIf(process.env.TEST_THOROUGH)(
    'works for the items of a batch, for a draft, and never for a private page',
    async () => {
      const items = [
        { url: '/blog', slug: 'news' },
        { url: '/blog/first', slug: 'one', redirect: true },
        { url: '/team', slug: 'crew', redirect: true },
      ];
      const { results } = await confirm('pages.batch_update', { items });
      expect(results.map((one: any) => one.resultingUrl)).toEqual(['/news', '/news/one', '/crew']);
      await rename('/about', 'us', { publish: false });
      await confirm('pages.publish', { url: '/about', redirect: true });
      expect(await redirects()).toEqual({ '/blog': '/news', '/blog/first': '/news/one', '/about': '/us' });
    },
  );

  it.runIf(process.env.TEST_THOROUGH)('is released from a stage', async () => {
    const stage = 'tidy';
    await rename('/about', 'us');
    await rename('/us', 'about', { stage });
    await rename('/blog', 'news', { stage });
    await confirm('stage.release', { stage });
    expect(await redirects()).toEqual({ '/us': '/about', ...blogAt('/blog', '/news') });
    await confirm('site.undo');
    expect(await redirects()).toEqual({ '/about': '/us' });
  });

  it('is no content, and is reported once it is broken', async () => {
    const { agent, site } = context;
    const { total } = await agent.call('pages.list');
    await rename('/blog/second', 'later', { title: 'Later', fields: { '+main': 'Soon.' } });
    expect((await agent.call('pages.list')).total).toBe(total);
    expect(await agent.call('site.info')).toMatchObject({ pages: total, redirects: 1 });
    expect((await agent.call('site.search', { query: 'second' })).results).toEqual([]);
    site.editAsColleague('/blog/later', 'published', { private: true });
    const report = await agent.call('site.check', { url: '/blog/second', browser: false });
    expect(JSON.stringify(report)).toMatch(/broken-redirect.*cannot reach \/blog\/later/);
  });
});

describe.each([standInTargets[1]!, ...thorough])(
  'redirects on $name with too many pages to read all',
  (target) => {
    const context = useSite(target, {}, () => {
      const root = fixtureSite();
      addManyPages(root, 30);
      return root;
    });

    it('follow a target that ends like their own address', async () => {
      const { agent, site } = context;
      await agent.confirm('pages.move', { url: '/contact', target_url: '/about', redirect: true });
      await agent.confirm('pages.update', { url: '/about/contact', slug: 'write', redirect: true });
      expect(site.stored('/contact').published.url).toBe('/about/write');
    });
  },
);
