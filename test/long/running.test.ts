import { describe, expect, it, vi } from 'vitest';
import { openProject, STAND_IN } from '../krate/project.js';
import { LEGACY, MODERN, PATIENTLY, speaking } from '../protocol/connect.js';
import { startAgent } from '../support/agent.js';
import { addManyPages, fixtureSite } from '../support/fixture-site.js';
import { isSave } from '../support/proxy.js';
import { finished, NEW, OLD, patiently, REPLACE, replaceUntilHeld, slowSite } from './support.js';

const UNRESTRICTED = { AUTOMAD_WRITE_MODE: 'unrestricted' };

describe('a change that outlasts the limit', () => {
  it('answers running, shows its progress, lets others go on, and is applied once', async () => {
    const site = await slowSite();
    const agent = await site.start();
    const { running, confirmed, release } = await replaceUntilHeld(site, agent);
    const progress = { state: 'running', change_id: 'c1', done: 1, total: 4 };

    expect(await agent.call('site.wait', { change_id: running.change_id })).toEqual(progress);
    expect(await agent.call('site.search', confirmed)).toEqual(progress);
    expect(await agent.call('site.search', REPLACE)).toEqual(progress);
    expect((await patiently(agent, 'site.history')).changes).toMatchObject([
      { status: 'running', done: 1, total: 4 },
    ]);
    expect((await patiently(agent, 'docs.search', { query: 'include' })).state).toBeUndefined();
    const queued = await agent.call('pages.update', { url: '/about', fields: { intro: 'Later' } });
    expect(queued.note).toBe('This call has changed nothing yet. It waits for change c1.');
    const dropped = await agent.call('pages.update', { url: '/blog', fields: { intro: 'Never' } });
    expect((await agent.call('site.undo', { change_id: dropped.change_id })).note).toContain('stopped');
    release();

    const reply = await finished(agent, running);
    expect(reply).toMatchObject({ ok: true, published: true, replaced: 4, change_id: 'c1' });
    expect(await finished(agent, queued)).toMatchObject({ ok: true, change_id: 'c2' });
    expect((await finished(agent, dropped)).code).toBe('CONFLICT');
    expect(site.intros()).toEqual(site.all(NEW));
    expect(['/about', '/blog'].map((url) => site.stored(url).published.intro)).toEqual(['Later', undefined]);
    expect(await finished(await site.start(), running)).toEqual(reply);
  });

  it('is found by a retry after a timeout, and only until its reply has been sent', async () => {
    const site = await slowSite();
    const agent = await site.start({ env: { ...UNRESTRICTED, SITEWRIGHT_REPLY_WITHIN_MS: '600000' } });
    const hold = site.hold(2, isSave);
    const timeout = new AbortController();
    const first = agent.call('site.search', REPLACE, { signal: timeout.signal });
    await hold.arrival();
    timeout.abort();
    await expect(first).rejects.toThrow();
    // Let in at once, this read would come between the save and the publishing, and show a draft.
    const read = agent.call('pages.get', { url: site.urls[1] });
    await agent.call('site.history');
    hold.release();
    expect(await read).toEqual(
      await vi.waitFor(async () => {
        expect((await agent.call('site.history')).changes[0].status).toBe('applied');
        return agent.call('pages.get', { url: site.urls[1] });
      }, PATIENTLY),
    );

    const retry = await agent.call('site.search', REPLACE);
    expect(retry).toMatchObject({ change_id: 'c1', published: true, repeated: expect.any(String) });
    expect(site.intros()).toEqual(site.all(NEW));
    expect((await agent.call('site.search', REPLACE)).change_id).toBe('c2');
    expect(site.intros()).toEqual(site.all('Acme Ltd Ltd'));
  });

  it('gives its error to wait, in another server too', async () => {
    const site = await slowSite();
    const agent = await site.start();
    const { running, release } = await replaceUntilHeld(site, agent);
    site.proxy.inject(isSave, ({ response }) => response.writeHead(403).end('{"code":403}'));
    release();

    const error = await finished(agent, running);
    expect(error.message).toContain('maintenance');
    expect(await finished(await site.start(), running)).toEqual(error);
    expect(site.intros()).toEqual(site.all(OLD));
  });

  it('answers in time in a folder, where no step waits for anything', async () => {
    const dir = fixtureSite();
    addManyPages(dir, 20, () => ({ intro: OLD }));
    const agent = await startAgent({ dir, env: { ...UNRESTRICTED, SITEWRIGHT_REPLY_WITHIN_MS: '1' } });
    const running = await agent.call('site.search', REPLACE);
    expect(running.state).toBe('running');
    expect((await finished(agent, running)).replaced).toBe(20);
    await agent.close();
  });
});

describe('undo of a running change', () => {
  it('stops it after the step at hand, and takes that back', async () => {
    const site = await slowSite();
    const agent = await site.start();
    const { running, release } = await replaceUntilHeld(site, agent);
    const undo = await agent.call('site.undo');
    release();

    expect(await finished(agent, undo)).toMatchObject({
      undone: 'c1',
      affected: site.urls.slice(0, 2).reverse(),
    });
    expect((await finished(agent, running)).message).toBe('An undo stopped change c1 after 2 of 4 steps.');
    expect(site.intros()).toEqual(site.all(OLD));
    expect(site.urls.map((url) => site.stored(url).draft)).toEqual(site.urls.map(() => []));
  });

  it('first lets the links follow a page that has moved', async () => {
    const site = await slowSite();
    const agent = await site.start({ env: UNRESTRICTED });
    const items = [
      { url: '/blog/first', title: 'Premiere' },
      { url: '/blog/second', title: 'Story' },
    ];
    const home = site.stored('/').published['+main'];
    const hold = site.hold(1);
    await agent.call('pages.batch_update', { items });
    await hold.arrival();
    const undo = await agent.call('site.undo');
    hold.release();

    expect((await finished(agent, undo)).affected).not.toContain('/blog/story');
    expect(['/blog/first', '/blog/second'].map((url) => site.stored(url).published.title)).toEqual([
      'First',
      'Second',
    ]);
    expect(site.stored('/').published['+main']).toEqual(home);
  });

  it.each([
    ['accept', LEGACY, [NEW, OLD, OLD, OLD]],
    ['decline', MODERN, [NEW, NEW, NEW, NEW]],
  ] as const)('pauses it for a question, which the person may %s', async (action, version, outcome) => {
    const site = await slowSite();
    const agent = await site.start({ client: speaking(version, { capabilities: { elicitation: {} } }) });
    const questions: { message: string; intros: string[] }[] = [];
    agent.client.setRequestHandler('elicitation/create', ({ params: { message } }) =>
      questions.push({ message, intros: site.intros() }) === 1
        ? { action: 'accept', content: { confirm: true } }
        : { action, content: { confirm: true } },
    );
    // The replace is previewed too slowly for its own call, so `wait` asks the first question.
    const [planning, hold] = [site.hold(1, 'page/data'), site.hold()];
    const preview = await agent.call('site.search', REPLACE);
    planning.release();
    const replace = finished(agent, preview);
    await hold.arrival();
    site.editAsColleague(site.urls[0]!, 'published', { metaTitle: 'Theirs' });
    const undo = await agent.call('site.undo');
    hold.release();
    await Promise.all([finished(agent, undo), replace]);

    expect(questions[1]).toEqual({
      message: expect.stringContaining('c1 has done 2 of 4 steps'),
      intros: [NEW, NEW, OLD, OLD],
    });
    expect(site.intros()).toEqual(outcome);
  });
});

describe('long work that is no change', () => {
  it.each([
    ['site.check', {}, 'findings'],
    ['site.search', { ...REPLACE, dry_run: true }, 'diff'],
  ])('%s answers with an id for wait', async (name, args, field) => {
    const site = await slowSite({ pages: 1 });
    const agent = await site.start();
    const hold = site.hold(1, 'page/data');
    const running = await agent.call(name, args);
    expect(running).toMatchObject({ state: 'running', change_id: expect.stringMatching(/^w/) });
    expect((await agent.call(name, args)).change_id).toBe(running.change_id);
    hold.release();

    expect(await finished(agent, running)).toHaveProperty(field);
    expect((await finished(await site.start(), running)).message).toContain('no change has come of it');
    expect(site.intros()).toEqual([OLD]);
  });

  it("includes Krate's build", async () => {
    const files = { 'src/pages/index.tsx': 'export default () => <h1>Home</h1>;\n' };
    const project = await openProject(files, { KRATE_BINARY: STAND_IN, SITEWRIGHT_REPLY_WITHIN_MS: '5' });
    const running = await project.call('build');
    expect(running.state).toBe('running');
    expect(await finished(project, running, 'wait')).toMatchObject({ ok: true, routes: 1 });
    expect(project.read('dist/index.html')).toContain('Home');
  });
});
