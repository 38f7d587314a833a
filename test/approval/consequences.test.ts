import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { imageBlock, png } from '../media/support.js';
import { pageFile, paragraphs } from '../support/fixture-site.js';
import { writeFiles } from '../support/scratch.js';
import { snapshotOf } from '../support/site-snapshot.js';
import { allTargets, useSite } from '../support/sites.js';

const many = (count: number) =>
  paragraphs(...Array.from({ length: count }, (_unused, index) => `Fact number ${index} is here.`));

describe.each(allTargets)('approval on $name', (target) => {
  const t = useSite(target);
  const put = (files: Record<string, string | Buffer>) => (
    writeFiles(t.site.root, files),
    t.site.dropCache()
  );
  const status = async (url: string) => (await t.site.visit(url)).status;
  /** The reason of a call that must ask, and change nothing. */
  const asks = async (name: string, args: object = {}) => {
    const before = snapshotOf(t.site.root);
    const { allowed, reason } = await t.agent.call(name, args);
    expect([allowed, snapshotOf(t.site.root)]).toEqual(['pending', before]);
    return reason;
  };
  const runs = async (name: string, args: object = {}) => {
    const reply = await t.agent.call(name, args);
    expect(reply).toMatchObject({ ok: true });
    return reply;
  };

  it('is needed to undo making a page private, and names what becomes public', async () => {
    const { change_id } = await runs('pages.update', { url: '/about', private: true });
    await runs('pages.create', { target_url: '/about', title: 'Child' });
    await runs('pages.create', { target_url: '/about', title: 'Unfinished', publish: false });
    expect(await asks('site.undo', { change_id })).toContain('Visitors get /about, /about/child, which');
    await t.agent.confirm('site.undo', { change_id });
    expect(await status('/about/child')).toBe(200);
  });

  it('is needed to hide the whole site', async () => {
    expect((await t.agent.call('pages.update', { url: '/', private: true })).reason).toContain('whole site');
  });

  it('is needed to undo a move below a private page', async () => {
    const { change_id } = await t.agent.confirm('pages.move', { url: '/about', target_url: '/team' });
    await runs('pages.edit', { url: '/team/about', append: 'A secret' });
    expect(await asks('site.undo', { change_id })).toContain('Visitors get /about,');
  });

  it.each([
    ['pages.update', { url: '/team', private: false }],
    ['pages.update', { url: '/team', fields: { private: '' } }],
    ['pages.batch_update', { items: [{ url: '/team', private: false }] }],
  ])('is needed for %s %j', async (name, args) => {
    expect(await asks(name, args)).toContain('Visitors get /team, /team/notes,');
  });

  it('is needed to publish a draft that is no longer private, and for a page that was only ever private', async () => {
    await runs('pages.update', { url: '/team', private: false, publish: false });
    expect(await asks('pages.publish', { url: '/team' })).toContain('Visitors get /team');
    await runs('pages.create', { target_url: '/', title: 'Plan', private: true, publish: false });
    expect(await asks('pages.update', { url: '/plan', private: false })).toContain('no longer private');
  });

  it('holds only for the pages that it named', async () => {
    const args = { url: '/team', private: false };
    const { confirmToken } = await t.agent.call('pages.update', args);
    put({ 'pages/team/salaries/data': pageFile('salaries', 'Salaries') });
    expect((await t.agent.fail('pages.update', { ...args, confirm_token: confirmToken })).code).toBe(
      'CONFLICT',
    );
  });

  it('is needed to restore a page that a private parent hid, once nothing does', async () => {
    const { change_id } = await t.agent.confirm('pages.delete', { url: '/team/notes' });
    await t.agent.confirm('pages.update', { url: '/team', private: false });
    expect(await asks('site.undo', { change_id })).toContain('Visitors get /team/notes');
    expect(await asks('pages.trash_restore', { url: '/team/notes' })).toContain('Visitors get /team/notes');
  });

  it('is needed to trash pages by an undo, but not to bring public ones back', async () => {
    await t.agent.confirm('pages.delete', { url: '/blog' });
    const { change_id } = await runs('site.undo');
    expect(await asks('site.undo', { change_id })).toBe(
      '/blog, /blog/second, /blog/first, /blog/custom go to the trash.',
    );
  });

  it('is needed before most of a field goes, however that comes about', async () => {
    put({
      'pages/about/data': pageFile('about', 'About', { '+main': many(20), intro: 'many words '.repeat(40) }),
    });
    const fields = { '+main': 'One paragraph.' };
    expect(await asks('pages.update', { url: '/about', fields })).toBe(
      '+main of /about loses 20 of its 20 blocks.',
    );
    expect(await asks('pages.update', { url: '/about', fields: { intro: '' } })).toContain(
      '80 of its 80 words',
    );
    await runs('pages.update', { url: '/about', fields, publish: false });
    expect(await asks('pages.publish', { url: '/about' })).toContain('20 blocks');
    await runs('pages.update', { url: '/contact', fields: { '+main': many(20) } });
    expect(await asks('site.undo')).toContain('+main of /contact loses');
    await runs('shared.set_component', { name: 'Facts', content: many(8) });
    expect(await asks('shared.set_component', { name: 'Facts', content: 'None' })).toContain(
      '"Facts" of components loses 8',
    );
  });

  it('is not needed to trim, join or reorder a field, nor to undo that', async () => {
    put({ 'pages/about/data': pageFile('about', 'About', { '+main': many(20) }) });
    const texts = many(20).blocks.map(({ data }) => data.text);
    for (const markdown of [
      texts.slice(0, 12).join('\n\n'),
      texts.join(' '),
      texts.toReversed().join('\n\n'),
    ]) {
      await runs('pages.update', { url: '/about', fields: { '+main': markdown } });
      await runs('site.undo');
    }
  });

  it('is needed to undo an upload only once a page uses it', async () => {
    const upload = { url: '/about', source: { base64: png().toString('base64'), filename: 'a.png' } };
    await runs('media.upload', upload);
    await runs('site.undo');
    const { change_id } = await runs('media.upload', upload);
    t.site.editAsColleague('/blog', 'published', { '+main': { blocks: [imageBlock('/pages/about/a.png')] } });
    expect(await asks('site.undo', { change_id })).toContain('still used by /blog');
  });

  it("is needed to redo the release of someone else's draft, and to turn debugging on by an undo", async () => {
    t.site.editAsColleague('/about', 'draft', { intro: 'Theirs' });
    await t.agent.confirm('pages.publish', { url: '/about' });
    const { change_id } = await runs('site.undo');
    expect(await asks('site.undo', { change_id })).toContain("someone else's work");
    await t.agent.confirm('config.set', { type: 'debug', payload: { debugEnabled: true } });
    await runs('config.set', { type: 'debug', payload: { debugEnabled: false } });
    expect(await asks('site.undo')).toContain('Debugging');
  });

  describe('an undo', () => {
    const emptyTrash = () => rmSync(join(t.site.root, 'pages/.trash'), { recursive: true });

    it.each(['by us', 'in the dashboard'])(
      'does not take a page that was deleted %s for an earlier one of its name',
      async (how) => {
        put({ 'pages/notes/data': pageFile('notes', 'Notes', { intro: 'Public' }) });
        const { change_id } = await t.agent.confirm('pages.delete', { url: '/notes' });
        emptyTrash();
        if (how === 'by us') await t.agent.confirm('pages.delete', { url: '/team/notes' });
        else put({ 'pages/.trash/notes/data': pageFile('notes', 'Notes', { intro: 'Secret' }) });
        expect((await t.agent.fail('site.undo', { change_id })).code).toBe('CONFLICT');
        expect(await status('/notes')).toBe(404);
        expect((await t.agent.call('pages.trash_list')).pages).toMatchObject([{ path: '/.trash/notes' }]);
      },
    );

    it('does not move a later page of the same name', async () => {
      const { change_id } = await t.agent.confirm('pages.move', { url: '/about', target_url: '/team' });
      await t.agent.confirm('pages.delete', { url: '/team/about' });
      await runs('pages.create', { target_url: '/team', title: 'About' });
      expect((await t.agent.fail('site.undo', { change_id })).code).toBe('CONFLICT');
    });

    it('of what is reversed already changes nothing, is not journalled, and does not block the next', async () => {
      await runs('pages.update', { url: '/contact', fields: { intro: 'Earlier' } });
      const { change_id } = await t.agent.confirm('pages.delete', { url: '/about' });
      await runs('pages.trash_restore', { url: '/about' });
      const reply = await runs('site.undo', { change_id });
      expect([reply.changed, reply.change_id, (await t.agent.call('site.history')).total]).toEqual([
        false,
        undefined,
        3,
      ]);
      expect(await asks('site.undo')).toContain('/about goes to the trash');

      t.site.editAsColleague('/contact', 'published', { intro: undefined });
      expect((await runs('site.undo', { change_id: 'c1' })).changed).toBe(false);
      await t.agent.confirm('site.undo');
      expect((await t.agent.fail('site.undo')).code).toBe('NOT_FOUND');
    });

    it('names the pages that were edited since, takes back the rest, and can be finished later', async () => {
      const start = snapshotOf(t.site.root);
      const { change_id } = await t.agent.confirm('site.search', { query: 'Text of', replace: 'Words on' });
      const edit = await runs('pages.update', { url: '/blog', fields: { intro: 'Since' } });
      expect(await asks('site.undo', { change_id })).toContain('left as it is: /blog.');
      expect((await t.agent.confirm('site.undo', { change_id })).conflicts).toEqual(['/blog']);
      const stillReplaced = snapshotOf(t.site.root).filter((page) =>
        JSON.stringify(page).includes('Words on'),
      );
      expect(stillReplaced).toMatchObject([{ url: '/blog', published: { intro: 'Since' } }]);
      expect((await t.agent.call('site.history')).changes.at(-1).status).toBe('partly undone');

      await runs('site.undo', { change_id: edit.change_id });
      await runs('site.undo', { change_id });
      expect(snapshotOf(t.site.root)).toEqual(start);
    });
  });
});
