import { describe, expect, it } from 'vitest';
import { paragraphs } from '../support/fixture-site.js';
import { writeFiles } from '../support/scratch.js';
import { everyRelease, useSite } from '../support/sites.js';

describe.each(everyRelease)('shared data on $name', (target) => {
  const t = useSite(target);
  const home = async () => (await t.site.visit('/')).html;

  it('shows the fields as Markdown, and reading changes nothing', async () => {
    const before = t.site.stored('shared');
    expect(await t.agent.call('shared.get')).toEqual({
      state: 'published',
      fields: { sitename: 'Test Site', theme: 'test/plain', '+footer': 'Footer text' },
    });
    expect(t.site.stored('shared')).toEqual(before);
  });

  it('keeps the theme and every other field in a partial set, and undoes it', async () => {
    const args = { fields: { sitename: 'Acme', '+footer': 'Made by **us**' } };
    t.site.editAsColleague('shared', 'published', { leftover: 'kept' });
    expect((await t.agent.call('shared.set', { ...args, dry_run: true })).diff).toContain('+sitename: Acme');
    expect(await home()).not.toContain('Acme');

    expect(await t.agent.call('shared.set', args)).toMatchObject({ ok: true, published: true });
    expect(await home()).toMatch(/Acme[^]*<strong>us<\/strong>/);
    expect(t.site.stored('shared').published).toMatchObject({ theme: 'test/plain', leftover: 'kept' });
    await t.agent.confirm('site.undo');
    expect(await home()).toMatch(/Test Site[^]*Footer text/);
  });

  it("merges with what is stored, and not with what Automad's cache remembers", async () => {
    await t.agent.call('shared.get');
    await t.agent.call('site.info');
    const file = t.site.stored('shared');
    writeFiles(t.site.root, {
      'shared/data': JSON.stringify({ ...file, published: { ...file.published, brand: 'Newer' } }),
    });
    await t.agent.call('shared.set', { fields: { sitename: 'Acme' } });
    expect(t.site.stored('shared').published).toMatchObject({ sitename: 'Acme', brand: 'Newer' });
  });

  it('refuses what would take the site down', async () => {
    const before = t.site.stored('shared');
    const refusals: [object, string][] = [
      [{ theme: '' }, 'no theme'],
      [{ theme: 'test/plan' }, 'test/plain'],
      [{ theme: 'test/other' }, '/blog/first (post)'],
      [{ private: true }, 'belongs to a page'],
      [{ title: 'Acme' }, 'sitename'],
      [{ footer: 'Hello' }, '+footer'],
      [{ sitename: ['a'] }, 'takes text'],
      [{}, 'Nothing to set'],
    ];
    for (const [fields, message] of refusals)
      expect((await t.agent.fail('shared.set', { fields })).message).toContain(message);
    expect(t.site.stored('shared')).toEqual(before);
  });

  it('switches to a theme that has every template in use, after a confirmation', async () => {
    for (const url of ['/blog/first', '/blog/second', '/blog/custom'])
      t.site.editAsColleague(url, 'published', { template: 'page' });
    const args = { fields: { theme: 'test/other' } };
    const { confirmToken } = await t.agent.call('shared.set', args);
    expect(t.site.stored('shared').published.theme).toBe('test/plain');
    await t.agent.call('shared.set', { ...args, confirm_token: confirmToken });
    expect(await home()).toMatch(/Other theme|test\/other/);
  });

  it('keeps a draft until it is published', async () => {
    expect(
      (await t.agent.call('shared.set', { fields: { sitename: 'Acme' }, publish: false })).published,
    ).toBe(false);
    expect(await home()).not.toContain('Acme');
    expect((await t.agent.call('shared.publish')).published).toBe(true);
    expect(await home()).toContain('Acme');
    await t.agent.confirm('site.undo');
    expect(t.site.stored('shared')).toMatchObject({
      draft: { sitename: 'Acme' },
      published: { sitename: 'Test Site' },
    });
  });

  it("never publishes someone else's draft unasked, and can discard and restore it", async () => {
    t.site.editAsColleague('shared', 'draft', { '+footer': paragraphs('Secret plan') });
    expect(
      (await t.agent.call('shared.set', { fields: { sitename: 'Acme' }, publish: true })).published,
    ).toBe(false);
    expect(await t.agent.call('shared.publish')).toMatchObject({
      allowed: 'pending',
      diff: expect.stringContaining('Secret plan'),
    });
    await t.agent.confirm('shared.discard_draft');
    expect(t.site.stored('shared').draft).toEqual([]);
    await t.agent.confirm('site.undo');
    expect(t.site.stored('shared').draft).toMatchObject({
      sitename: 'Acme',
      '+footer': paragraphs('Secret plan'),
    });
    expect(await home()).not.toMatch(/Secret plan|Acme/);
  });

  it('refuses to publish a draft that has lost its theme, until that is repaired', async () => {
    t.site.editAsColleague('shared', 'draft', { theme: undefined, sitename: 'Acme' });
    expect((await t.agent.fail('shared.publish')).message).toContain('no theme');
    await t.agent.confirm('shared.set', { fields: { theme: 'test/plain' } });
    await t.agent.confirm('shared.publish');
    expect(await t.site.visit('/')).toMatchObject({ status: 200, html: expect.stringContaining('Acme') });
  });

  it('gives a field that is too long for a reply in parts', async () => {
    const long = 'word '.repeat(6000).trim();
    await t.agent.call('shared.set', { fields: { notes: long } });
    const first = await t.agent.call('shared.get');
    const second = await t.agent.call('shared.get', { field: 'notes', offset: first.next });
    expect(first).toMatchObject({
      fields: { sitename: 'Test Site' },
      too_long: expect.stringContaining('1 of 2'),
    });
    expect(first.fields.notes + second.fields.notes).toBe(long);
    expect(second.next).toBeUndefined();
  });
});
