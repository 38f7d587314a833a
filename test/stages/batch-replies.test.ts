import { describe, expect, it } from 'vitest';
import { folderTarget, realTargets, standInTargets, useSite } from '../support/sites.js';

const PDF = Buffer.from('%PDF-1.4\n').toString('base64');
const write = (url: string, text: string, more = {}) => ({
  action: 'pages.update',
  url,
  fields: { '+main': text },
  ...more,
});
const create = (title: string, more = {}) => ({ action: 'pages.create', target_url: '/', title, ...more });
const upload = (filename: string) => ({
  action: 'media.upload',
  url: '/about',
  source: { base64: PDF, filename },
});

describe.each([folderTarget, standInTargets[1]!, ...realTargets])("a batch's reply on $name", (target) => {
  const t = useSite(target);
  const batch = (...calls: object[]) => t.agent.confirm('site.batch', { calls });

  it('warns of nothing that a later call brings', async () => {
    const reply = await batch(
      write('/about', '[a](/prices) [b](list.pdf)'),
      create('Prices'),
      upload('list.pdf'),
    );
    expect(JSON.stringify(reply)).not.toContain('notes');
    expect((await t.site.visit('/prices')).status).toBe(200);
    expect((await t.site.visit('/about')).html).toContain('list.pdf');
  });

  it('warns, ahead too, of what is still wrong after the last call', async () => {
    const calls = [
      write('/about', '[a](/prices) [b](/contact) [c](gone.pdf) [d](My_List.PDF)'),
      { action: 'pages.update', url: '/contact', private: true },
      upload('My_List.PDF'),
    ];
    const notes = [
      expect.stringMatching(/^\/about: My_List.PDF is stored as my.list.pdf. Write that name/),
      expect.stringMatching(/^\/about: Not among .* gone.pdf\. Upload/),
      expect.stringContaining('/about: There is no page yet at /prices.'),
      expect.stringContaining('/about: Visitors cannot open /contact'),
    ];
    expect((await t.agent.call('site.batch', { calls, dry_run: true })).notes).toEqual(notes);
    expect((await batch(...calls)).notes).toEqual(notes);
    expect((await t.site.visit('/contact')).status).toBe(404);
  });

  it('speaks of a waiting move only while it waits', async () => {
    const rename = (url: string, slug: string) => ({ action: 'pages.update', url, slug, publish: false });
    const reply = await batch(rename('/about', 'us'), rename('/contact', 'mail'), {
      action: 'pages.publish',
      url: '/about',
    });
    expect(reply.notes).toEqual(['/contact: The page moves to /mail when it is published.']);
    expect(JSON.stringify(reply.results)).not.toContain('when it is published');
    expect((await t.site.visit('/us')).status).toBe(200);
  });

  it("takes its new page for nobody else's work when it is redone", async () => {
    await batch(create('News'));
    const { change_id } = await t.agent.confirm('site.undo');
    const preview = await t.agent.call('site.undo', { change_id, dry_run: true });
    expect(JSON.stringify(preview)).not.toContain('someone else');
    await t.agent.confirm('site.undo', { change_id });
    expect((await t.site.visit('/news')).status).toBe(200);
  });

  it('tells where each page ends up, and whether visitors get it', async () => {
    const { results } = await batch(
      create('Soon', { publish: false }),
      write('/contact', 'Call us.'),
      write('/about', 'Public.'),
      write('/blog/first', 'Doomed.'),
      { action: 'pages.publish', url: '/soon' },
      { action: 'pages.move', url: '/soon', target_url: '/blog' },
      { action: 'pages.update', url: '/contact', private: true },
      write('/about', 'Waiting.', { publish: false }),
      { action: 'pages.delete', url: '/blog/first' },
    );
    const { revision } = await t.agent.call('pages.get', { url: '/blog/soon' });
    expect(results[0]).toEqual({ ok: true, url: '/blog/soon', published: true, revision });
    expect(results.slice(1, 4)).toMatchObject([
      { published: false, why: expect.stringContaining('private') },
      { published: true },
      { published: false, why: 'A later call deletes the page.' },
    ]);
    expect((await t.site.visit('/blog/soon')).status).toBe(200);
    expect((await t.site.visit('/contact')).status).toBe(404);
    expect((await t.site.visit('/about')).html).toContain('Public.');
  });

  it('names no user of a page or component that another call has mended', async () => {
    await t.agent.call('shared.set_component', { name: 'Hours', content: 'Open daily.' });
    await t.agent.confirm('pages.update', {
      url: '/about',
      fields: { '+main': '::component {"id":"Hours"}' },
    });
    const calls = [
      { action: 'pages.delete', url: '/blog' },
      { action: 'shared.delete_component', name: 'Hours' },
      write('/', 'No link.'),
      write('/about', 'No component.'),
    ];
    expect((await t.agent.call('site.batch', { calls })).reason).not.toMatch(/stop working|still embedded/);
    expect(JSON.stringify(await batch(...calls))).not.toContain('used_by');
    expect((await t.site.visit('/')).html).not.toContain('/blog');
  });

  it.each(['site.batch', 'stage.release'])(
    'knows in %s that a redirect keeps links working',
    async (action) => {
      const merge = { url: '/blog', redirect_to: '/about' };
      if (action === 'stage.release') await t.agent.call('pages.delete', { ...merge, stage: 'merge' });
      const args = action === 'site.batch' ? { calls: [{ action: 'pages.delete', ...merge }] } : {};
      const asked = await t.agent.call(action, args);
      expect(asked.redirected).toContain('/blog/first to /about');
      expect(asked.reason).not.toContain('stop working');
      expect((await t.agent.confirm(action, args)).used_by).toBeUndefined();
      expect((await t.site.visit('/')).html).toContain('href="/about"');

      expect((await t.agent.call('site.undo')).reason).toContain('The redirect of /blog goes');
      expect((await t.agent.confirm('site.undo')).trash_notes).toBeUndefined();
      expect((await t.site.visit('/blog/first')).html).toContain('Text of First');
    },
  );
});
