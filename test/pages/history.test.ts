import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { storedRevisions } from '../../src/automad/backend/history.js';
import { openDashboard } from '../support/dashboard.js';
import { fixtureSite, paragraphs } from '../support/fixture-site.js';
import { isSave } from '../support/proxy.js';
import { scratchFolder } from '../support/scratch.js';
import { folderTarget, realTargets, standInTargets, useSite } from '../support/sites.js';
import { hashOfSave, historyFile, keepSaves } from '../support/stand-in/history.js';

const [MONDAY, TUESDAY] = ['2026-05-04T09:00:00+00:00', '2026-05-05T17:30:00+00:00'];
const version = (title: string, text: string, more = {}) => ({
  title,
  template: 'page',
  private: false,
  '+main': paragraphs(text),
  ...more,
});
const PAGES = { '/': 'Home', '/about': 'About', '/blog/first': 'First' };
const good = (title: string) => version(title, 'Grüße from Monday', { slug: 'former', intro: 'Welcome' });
const ID = (title: string) => hashOfSave(good(title)).slice(0, 8);
const content = () =>
  fixtureSite(
    Object.fromEntries(
      Object.entries(PAGES).map(([url, title]) => [
        `pages${url}/.history`,
        historyFile([
          { time: MONDAY, data: good(title) },
          { time: TUESDAY, data: version(title, 'Broken') },
        ]),
      ]),
    ),
  );
const about = { url: '/about', history_id: ID('About') };

describe.each([
  folderTarget,
  ...standInTargets.slice(process.env.TEST_THOROUGH ? 0 : 1),
  ...realTargets.slice(-1),
])('the history of a page on $name', (target) => {
  const t = useSite(target, {}, content);
  const folders = () =>
    readdirSync(join(t.site.root, 'pages'), { recursive: true, encoding: 'utf8' })
      .filter((path) => /(^|\/)data$/.test(path))
      .sort();
  const isLive = target.store === 'api';

  it.each(Object.entries(PAGES))(
    'brings %s back as one undoable edit, and leaves no copy',
    async (url, title) => {
      const [before, stored] = [folders(), t.site.stored(url)];
      const { entries } = await t.agent.call('pages.history', { url });
      expect(entries).toMatchObject([{ time: TUESDAY }, { history_id: ID(title), time: MONDAY }]);
      const args = { url, history_id: ID(title) };
      const seen = await t.agent.call('pages.history', args);
      const preview = await t.agent.call('pages.history_restore', { ...args, dry_run: true });
      expect(isLive ? seen.notes[0] : seen.diff).toContain(
        isLive ? 'publish: false' : '++main: Grüße from Monday',
      );
      expect(preview.diff).toContain(isLive ? MONDAY : '++main: Grüße from Monday');
      expect([folders(), t.site.stored(url)]).toEqual([before, stored]);

      const reply = await t.agent.confirm('pages.history_restore', args);
      expect(reply).toMatchObject({ url, published: true });
      if (isLive) expect(reply.diff).toContain('++main: Grüße from Monday');
      expect((await t.site.visit(url)).html).toContain('Grüße from Monday');
      expect(t.site.stored(url)).toMatchObject({ draft: [], published: { title, intro: 'Welcome' } });
      expect(JSON.stringify(t.site.stored(url))).not.toContain('awaitsRevision');
      expect(folders()).toEqual(before);

      await t.agent.confirm('site.undo');
      expect(t.site.stored(url).published['+main']).toEqual(stored.published['+main']);
    },
  );

  it("replaces a colleague's draft without publishing, and undo gives it back", async () => {
    t.site.editAsColleague('/about', 'draft', { intro: 'Half done' });
    expect(await t.agent.confirm('pages.history_restore', { ...about, publish: true })).toMatchObject({
      published: false,
    });
    expect(t.site.stored('/about')).toMatchObject({
      draft: { intro: 'Welcome' },
      published: { intro: 'Who we are' },
    });
    await t.agent.confirm('site.undo');
    expect(t.site.stored('/about').draft.intro).toBe('Half done');
  });

  it('keeps a page private and on a template that exists', async () => {
    const old = version('Team', 'Once public', { template: 'gone' });
    keepSaves(join(t.site.root, 'pages/team'), [{ time: MONDAY, data: old }]);
    const { notes } = await t.agent.confirm('pages.history_restore', {
      url: '/team',
      history_id: hashOfSave(old),
    });
    expect(notes.join()).toMatch(/template stays.*was public then/);
    expect(t.site.stored('/team').published).toMatchObject({
      private: true,
      template: 'page',
      '+main': old['+main'],
    });
  });

  it('follows a page that a stage has moved, where revisions can be read', async () => {
    const stage = 'repair';
    if (isLive)
      expect((await t.agent.fail('pages.history_restore', { ...about, stage })).code).toBe('UNSUPPORTED');
    const agent = await t.site.startAgent({
      env: isLive ? { AUTOMAD_THEMES_PATH: join(t.site.root, 'packages') } : {},
    });
    await agent.call('pages.move', { url: '/about', target_url: '/blog', stage });
    const moved = { url: '/blog/about', stage };
    expect((await agent.call('pages.history', moved)).entries[0].changed).toEqual(['+main', 'intro']);
    await agent.call('pages.history_restore', { ...about, ...moved });
    expect((await t.site.visit('/about')).html).not.toContain('Monday');
    await agent.confirm('stage.release', { stage });
    expect((await t.site.visit('/blog/about')).html).toContain('Monday');
    await agent.close();
  });
});

describe.each(standInTargets)('a restore whose reply is lost on $name', (target) => {
  const t = useSite(target, {}, content);

  const later = target.standInBeta! < 70 ? ['page/delete', 'page-trash/permanently-delete'] : [isSave];

  it.each(['history/restore', ...(process.env.TEST_THOROUGH ? later : [])])(
    'still happens once, and leaves nothing behind (%#)',
    async (lost) => {
      t.site.editAsColleague('/about', 'draft', { intro: 'Half done' });
      const before = readdirSync(join(t.site.root, 'pages'));
      t.site.proxy.inject(lost, async ({ forward, response }) => (await forward(), response.destroy()));
      await t.agent.confirm('pages.history_restore', about);
      expect(t.site.stored('/about').draft.intro).toBe('Welcome');
      expect(readdirSync(join(t.site.root, 'pages')).filter((name) => name !== '.trash')).toEqual(before);
      expect((await t.agent.call('pages.trash_list')).total).toBe(0);
      await t.agent.confirm('site.undo');
      expect(t.site.stored('/about').draft.intro).toBe('Half done');
    },
  );
});

describe('the history file', () => {
  const t = useSite(folderTarget, {}, content);

  it.skipIf(!folderTarget.install)('is read as Automad writes it', async () => {
    const dashboard = await openDashboard(
      t.site.automad!.url,
      Number(folderTarget.install!.version.split('.').at(-1)),
    );
    await dashboard.post('page/data', {
      url: '/contact',
      theme_template: 'page',
      data: version('Contact', '日本語 "x";}', { n: 1.5 }),
    });
    const { entries } = await t.agent.call('pages.history', { url: '/contact' });
    expect(entries).toEqual([{ history_id: expect.any(String), time: expect.any(String), current: true }]);
  });

  it('names what is wrong', async () => {
    expect((await t.agent.call('pages.history', { url: '/contact' })).note).toMatch(/no other version.*undo/);
    const mistaken = await t.agent.fail('pages.history_restore', { url: '/contact', history_id: 'c1' });
    expect(mistaken.message).toContain('That is a change_id');
    expect((await t.agent.fail('pages.history_restore', { ...about, history_id: 'c1' })).message).toContain(
      about.history_id,
    );
    writeFileSync(join(t.site.root, 'pages/about/.history'), 'rubbish');
    expect((await t.agent.fail('pages.history', about)).message).toContain('damaged');
  });

  it('gives back any text', async () => {
    const folder = scratchFolder();
    await fc.assert(
      fc.asyncProperty(fc.string({ unit: 'binary' }), async (text) => {
        const data = { '+main': paragraphs(text) };
        keepSaves(folder, [{ time: MONDAY, data }]);
        expect((await storedRevisions(folder))[0]!.fields).toEqual(data);
      }),
      { numRuns: 30 },
    );
  });
});
