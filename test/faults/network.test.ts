import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { type Exchange, isSave } from '../support/proxy.js';
import { realTargets, standInTargets, useSite } from '../support/sites.js';

const UPDATE = { url: '/about', fields: { intro: 'New intro' } };
const status =
  (code: number, headers = {}) =>
  ({ response }: Exchange) =>
    response.writeHead(code, headers).end('<h1>Trouble</h1>');
const reset = ({ response }: Exchange) => response.destroy();
const afterApplying = (fault: (exchange: Exchange) => unknown) => async (exchange: Exchange) => {
  await exchange.forward();
  fault(exchange);
};
const LOST_REPLIES = {
  'a 502': status(502),
  'a 504': status(504),
  'a reset': reset,
  'HTML with 200': status(200),
};

describe.each([standInTargets[1]!, ...realTargets.slice(-1)])('faults on the way to $name', (target) => {
  const t = useSite(target, { env: { AUTOMAD_TIMEOUT_MS: '4000' } });
  const text = async (url = '/about') => (await t.site.visit(url)).html;
  const urls = async () => (await t.agent.call('pages.list')).pages.map((page) => page.url);

  describe.each(Object.entries(LOST_REPLIES))('%s after the write took effect', (_name, fault) => {
    it('makes no twin page', async () => {
      for (const route of ['page/add', isSave, 'page/publish'])
        t.site.proxy.inject(route, afterApplying(fault));
      t.site.proxy.inject('page/add', status(500));
      const reply = await t.agent.call('pages.create', {
        target_url: '/',
        title: 'Once',
        fields: { intro: 'Only once' },
      });
      expect(reply).toMatchObject({ url: '/once', published: true });
      expect(readdirSync(join(t.site.root, 'pages')).filter((name) => name.startsWith('once'))).toEqual([
        'once',
      ]);
      expect(await text('/once')).toContain('Only once');
    });

    it('reports a delete, a restore, a move and a rename as done', async () => {
      const before = await urls();
      for (const route of ['page/delete', 'page-trash/restore', 'page/move', 'page/publish'])
        t.site.proxy.inject(route, afterApplying(fault));
      expect(await t.agent.confirm('pages.delete', { url: '/blog/second' })).toMatchObject({
        ok: true,
        trash_path: '/.trash/second',
      });
      await t.agent.confirm('site.undo');
      expect(await urls()).toEqual(before);
      expect((await t.agent.confirm('pages.update', { url: '/about', title: 'Story' })).url).toBe('/story');
      t.site.proxy.inject('page/move', afterApplying(fault));
      expect((await t.agent.confirm('pages.move', { url: '/story', target_url: '/blog' })).url).toBe(
        '/blog/story',
      );
      expect(await text('/blog/story')).toContain('Story');
    });
  });

  it('does not take HTML with status 200 for a save or a delete', async () => {
    t.site.proxy.inject((exchange) => isSave(exchange) || exchange.route === 'page/delete', status(200), 99);
    expect((await t.agent.fail('pages.update', UPDATE)).message).toContain('/about was not changed');
    const { confirmToken } = await t.agent.call('pages.delete', { url: '/about' });
    expect(
      (await t.agent.fail('pages.delete', { url: '/about', confirm_token: confirmToken })).message,
    ).toContain('was not changed');
    expect(await text()).toContain('Who we are');
  });

  it('writes nothing after HTML with status 200 on the read', async () => {
    const before = t.site.stored('/about');
    t.site.proxy.inject('page/data', status(200));
    expect((await t.agent.fail('pages.update', { url: '/about', title: 'Wiped' })).code).toBe('NETWORK');
    expect(t.site.stored('/about')).toEqual(before);
  });

  it('rides out a 502, two 503s and a reset on a read', async () => {
    for (const [fault, times] of [
      [status(502), 1],
      [status(503), 2],
      [reset, 1],
    ] as const) {
      t.site.proxy.inject('page/data', fault, times);
      expect((await t.agent.call('pages.get', { url: '/about' })).title).toBe('About');
    }
  });

  it('waits as long as Retry-After says, or says how long that is', async () => {
    const times: number[] = [];
    t.site.proxy.inject(
      (exchange) => isSave(exchange) && times.push(Date.now()) === 1,
      status(429, { 'retry-after': '1' }),
      9,
    );
    await t.agent.call('pages.update', UPDATE);
    expect(times[1]! - times[0]!).toBeGreaterThanOrEqual(990);
    t.site.proxy.inject('page/data', status(429, { 'retry-after': '120' }));
    expect(await t.agent.fail('pages.get', { url: '/' })).toMatchObject({
      code: 'RATE_LIMITED',
      message: expect.stringContaining('120 s'),
    });
  });

  it.each([
    ['before the headers', 'page/data', () => {}],
    ['in the body', 'page/data', ({ response }: Exchange) => response.writeHead(200).write('{"code":')],
    ['in the login', 'session/login', ({ response }: Exchange) => response.writeHead(200).write('{')],
  ])('times out on a hang %s, and works again afterwards', async (_where, route, hang) => {
    t.site.proxy.inject(route, hang);
    expect((await t.agent.fail('pages.get', { url: '/about' })).message).toContain('no full reply');
    expect((await t.agent.call('pages.get', { url: '/about' })).title).toBe('About');
  });

  it('names maintenance mode, and leaves nothing to run later', async () => {
    t.site.proxy.inject(isSave, ({ response }) => response.writeHead(403).end('{"code":403}'));
    expect((await t.agent.fail('pages.update', UPDATE)).message).toContain('maintenance');
    await t.agent.call('pages.update', { url: '/blog', fields: { intro: 'x' } });
    expect(await text()).toContain('Who we are');
  });

  it('leaves no draft and no page behind when publishing is refused', async () => {
    t.site.proxy.inject(
      'page/publish',
      ({ response }) => response.end('{"code":200,"error":"Permission denied"}'),
      99,
    );
    expect((await t.agent.fail('pages.update', UPDATE)).message).toMatch(
      /Permission denied.*was not changed/,
    );
    expect(t.site.stored('/about').draft).toEqual([]);
    await t.agent.fail('pages.create', { target_url: '/', title: 'Refused' });
    expect(await urls()).not.toContain('/refused');
  });

  it("gives someone's draft back when publishing it is refused", async () => {
    t.site.editAsColleague('/about', 'draft', { intro: 'Theirs' });
    t.site.proxy.inject(
      'page/publish',
      ({ response }) => response.end('{"code":200,"error":"Permission denied"}'),
      99,
    );
    const { confirmToken } = await t.agent.call('pages.publish', { url: '/about' });
    await t.agent.fail('pages.publish', { url: '/about', confirm_token: confirmToken });
    expect(t.site.stored('/about')).toMatchObject({
      draft: { intro: 'Theirs' },
      published: { intro: 'Who we are' },
    });
  });

  it('finishes a change that an outage cut short, before the next one', async () => {
    t.site.proxy.inject('page/publish', (exchange) => {
      t.site.proxy.inject(() => true, reset, 99);
      reset(exchange);
    });
    expect((await t.agent.fail('pages.update', UPDATE)).message).toContain('may be half done');
    t.site.proxy.clearFaults();
    await t.agent.call('pages.update', { url: '/blog', fields: { intro: 'x' } });
    expect(await text()).toContain('New intro');
    expect((await t.agent.call('site.history')).changes.map((change) => change.status)).toEqual([
      'applied',
      'applied',
    ]);
  });

  it('stops a cancelled batch between pages, and can undo its part', async () => {
    const pages = (await urls()).slice(1);
    const cancel = new AbortController();
    let published = 0;
    t.site.proxy.inject(
      ({ route }) => route === 'page/publish' && ++published === 2,
      async ({ forward, response }) => {
        cancel.abort();
        await t.agent.client.listTools();
        response.end((await forward()).bytes);
      },
    );
    const items = pages.map((url) => ({ url, fields: { metaTitle: 'Batch' } }));
    await expect(t.agent.call('pages.batch_update', { items }, { signal: cancel.signal })).rejects.toThrow(
      /abort/i,
    );
    const changed = () => pages.filter((url) => JSON.stringify(t.site.stored(url)).includes('Batch'));
    await expect
      .poll(async () => (await t.agent.call('site.history')).changes[0].status, { timeout: 20_000 })
      .toBe('partial');
    expect(changed()).toEqual(pages.slice(0, 2));
    await t.agent.confirm('site.undo');
    expect(changed()).toEqual([]);
  });

  it('passes on no stack trace', async () => {
    const crash = JSON.stringify({
      code: 500,
      exception: { message: 'Bad tags', trace: '#0 /srv/secret.php' },
    });
    t.site.proxy.inject('page/data', ({ response }) => response.writeHead(500).end(crash));
    const error = await t.agent.fail('pages.get', { url: '/about' });
    expect(error.message).toContain('Bad tags');
    expect(JSON.stringify(error)).not.toContain('secret.php');
  });
});
