import { describe, expect, it } from 'vitest';
import { paragraphs } from '../support/fixture-site.js';
import { snapshotOf } from '../support/site-snapshot.js';
import { folderTarget, realTargets, standInTargets, useSite } from '../support/sites.js';

const MERGE = { url: '/blog', redirect_to: '/about' };

describe.each([folderTarget, standInTargets[1]!, ...realTargets])('a page that goes, on $name', (target) => {
  const t = useSite(target);
  const confirm = (name: string, args: object = {}) => t.agent.confirm(name, args);
  const write = (url: string, text: string) => confirm('pages.update', { url, fields: { '+main': text } });
  const html = async (url: string) => (await t.site.visit(url)).html;
  const leadsTo = async (url: string) =>
    t.site.automad ? t.site.automad.locationOf(url) : t.site.stored(url).published.url;

  it('is not said to be used by the redirects that go with it', async () => {
    await confirm('pages.update', { url: '/blog', slug: 'news', redirect: true });
    expect((await t.agent.call('pages.delete', { url: '/news' })).reason).toContain('stop working in /. ');
    expect((await confirm('pages.delete', { url: '/news' })).used_by).toEqual(['/']);
    expect((await t.site.visit('/blog')).status).toBe(404);
  });

  it('names those whose lists a redirect does not mend', async () => {
    await write('/contact', '::pagelist {"type":"children","context":"/blog"}');
    expect((await confirm('pages.delete', MERGE)).used_by).toEqual(['/contact']);
    expect(await html('/contact')).not.toContain('Second');
  });

  it.each([undefined, 'merge'])('publishes no draft while links follow (stage: %s)', async (stage) => {
    await write('/contact', '[Posts](/blog)');
    await confirm('pages.update', { url: '/contact', fields: { intro: 'Mine' }, publish: false });
    t.site.editAsColleague('/', 'draft', { intro: 'Theirs' });
    const start = snapshotOf(t.site.root);
    const reply = await confirm('pages.delete', { ...MERGE, stage });
    if (stage) await confirm('stage.release');
    const isHidden = target.store === 'api';
    expect(reply.used_by).toBeUndefined();
    expect(reply.links_behind_drafts).toEqual(isHidden ? expect.stringContaining('On /, ') : undefined);
    expect(await html('/')).toContain(isHidden ? 'href="/blog/first"' : 'href="/about"');
    expect(await html('/contact')).toContain('href="/about"');
    expect((await html('/')) + (await html('/contact'))).not.toMatch(/Mine|Theirs/);
    expect(await leadsTo('/blog/first')).toBe('/about');
    // Each draft is still its author's.
    expect((await confirm('pages.update', { url: '/', fields: { x: 'y' }, dry_run: true })).why).toContain(
      'someone else',
    );
    expect(
      (await confirm('pages.update', { url: '/contact', fields: { x: 'y' }, dry_run: true })).why,
    ).not.toContain('someone else');
    await confirm('site.undo');
    expect(snapshotOf(t.site.root)).toEqual(start);
  });

  it('says why a private page leaves no redirect', async () => {
    const reply = await confirm('pages.delete', { url: '/team', redirect_to: '/about' });
    expect(reply.not_redirected).toEqual([expect.stringMatching(/^\/team: It was not public/)]);
    expect((await t.site.visit('/team')).status).toBe(404);
  });

  it('keeps the anchor of a successor that has moved', async () => {
    await confirm('pages.update', { url: '/about', slug: 'us', redirect: true });
    await confirm('pages.delete', { url: '/contact', redirect_to: '/about/#mail' });
    expect(await leadsTo('/contact')).toBe('/us#mail');
  });

  it('counts as published when it is emptied to become a redirect', async () => {
    const forward = (text: string) =>
      confirm('pages.update', { url: '/about', fields: { url: '/contact', '+main': text } });
    expect(await forward('')).toMatchObject({ published: true });
    expect(await leadsTo('/about')).toBe('/contact');
    expect(await forward('Unseen')).toMatchObject({
      published: false,
      why: expect.stringContaining('redirects'),
    });
  });

  it('warns of links behind a draft only where visitors have one', async () => {
    await confirm('shared.set', { fields: { '+footer': '[Blog](/blog)' } });
    await write('/contact', 'Type /blog, or see [theirs](https://example.org/blog).');
    await write('/blog/second', 'Type /blog/first, or [click](/blog/first).');
    t.site.editAsColleague('/contact', 'draft', { '+main': paragraphs('Other words') });
    t.site.editAsColleague('/about', 'draft', { '+main': paragraphs('<a href="/blog/first">New</a>') });
    t.site.editAsColleague('/blog/second', 'draft', { '+main': paragraphs('No link') });
    const { links_behind_drafts } = await confirm('pages.update', { url: '/blog', slug: 'news' });
    expect(links_behind_drafts).toEqual(
      target.store === 'api' ? expect.stringContaining('on /news/second follow') : undefined,
    );
    for (const url of ['/about', '/contact']) expect(await html(url)).not.toContain('href="/blog');
  });
});

describe('the home page of a language', () => {
  const t = useSite(folderTarget);

  it('is not sent to /, which would lead back to it', async () => {
    await t.agent.confirm('site.add_language', { language: 'de' });
    const { message } = await t.agent.fail('pages.delete', { url: '/en', redirect_to: '/' });
    expect(message).toContain('may lead back to /en');
    expect((await t.site.visit('/en')).status).toBe(200);
  });
});
