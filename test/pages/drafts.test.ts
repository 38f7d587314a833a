import { describe, expect, it } from 'vitest';
import { paragraphs } from '../support/fixture-site.js';
import { allTargets, useSite } from '../support/sites.js';

describe.each(allTargets)('drafts on $name', (target) => {
  const t = useSite(target);
  const leaveDraft = () => t.site.editAsColleague('/about', 'draft', { '+main': paragraphs('Secret plan') });
  const visitorText = async (url = '/about') => (await t.site.visit(url)).html;

  it.each([{}, { publish: true }])(
    "joins someone else's draft and never publishes it, with %o",
    async (extra) => {
      leaveDraft();
      const reply = await t.agent.call('pages.update', {
        url: '/about',
        fields: { intro: 'Ours' },
        ...extra,
      });
      expect(reply).toMatchObject({ published: false, why: expect.stringContaining('someone else') });
      expect(await visitorText()).not.toMatch(/Secret plan|Ours/);
      expect(t.site.stored('/about').draft).toMatchObject({
        intro: 'Ours',
        '+main': paragraphs('Secret plan'),
      });
      expect((await t.agent.call('pages.publish', { url: '/about' })).allowed).toBe('pending');
    },
  );

  it("shows what goes live before it publishes someone else's draft, and can take that back", async () => {
    leaveDraft();
    const pending = await t.agent.call('pages.publish', { url: '/about' });
    expect(pending.diff).toMatch(/^-.*Text of About/m);
    expect(pending.diff).toMatch(/^\+.*Secret plan/m);
    expect(await visitorText()).not.toContain('Secret plan');
    await t.agent.call('pages.publish', { url: '/about', confirm_token: pending.confirmToken });
    expect(await visitorText()).toContain('Secret plan');
    await t.agent.confirm('site.undo');
    expect(await visitorText()).toContain('Text of About');
    expect(t.site.stored('/about').draft['+main']).toEqual(paragraphs('Secret plan'));
  });

  it('keeps its own draft waiting until asked, across a restart', async () => {
    await t.agent.call('pages.update', { url: '/about', fields: { intro: 'One' }, publish: false });
    expect((await t.agent.call('pages.update', { url: '/about', fields: { intro: 'Two' } })).published).toBe(
      false,
    );
    expect(await visitorText()).toContain('Who we are');
    const restarted = await t.site.startAgent({ env: { SITEWRIGHT_STATE_DIR: t.agent.stateDir } });
    expect(await restarted.call('pages.publish', { url: '/about' })).toMatchObject({
      ok: true,
      published: true,
    });
    await restarted.close();
    expect(await visitorText()).toContain('Two');
  });

  it("treats its own draft as someone else's once they have edited it", async () => {
    await t.agent.call('pages.update', { url: '/about', fields: { intro: 'One' }, publish: false });
    leaveDraft();
    expect(
      (await t.agent.call('pages.update', { url: '/about', fields: { intro: 'Two' }, publish: true }))
        .published,
    ).toBe(false);
    expect(await visitorText()).not.toContain('Secret plan');
  });

  it('reports an edit that makes a draft equal to the published page as live, and can undo it', async () => {
    t.site.editAsColleague('/about', 'draft', { intro: 'Theirs' });
    const reply = await t.agent.confirm('pages.update', { url: '/about', fields: { intro: 'Who we are' } });
    expect([reply.published, t.site.stored('/about').draft]).toEqual([true, []]);
    await t.agent.confirm('site.undo');
    expect(t.site.stored('/about').draft.intro).toBe('Theirs');
  });

  it('discards a draft after a confirmation, and brings it back', async () => {
    leaveDraft();
    const pending = await t.agent.call('pages.discard_draft', { url: '/about' });
    expect(pending.diff).toMatch(/^-.*Secret plan/m);
    await t.agent.call('pages.discard_draft', { url: '/about', confirm_token: pending.confirmToken });
    expect(t.site.stored('/about').draft).toEqual([]);
    await t.agent.confirm('site.undo');
    expect(t.site.stored('/about').draft['+main']).toEqual(paragraphs('Secret plan'));
    expect(await visitorText()).not.toContain('Secret plan');
  });

  it('refuses to discard a page that was never published', async () => {
    await t.agent.call('pages.create', { target_url: '/', title: 'Idea', publish: false });
    expect((await t.agent.fail('pages.discard_draft', { url: '/idea' })).message).toContain('Use delete');
    expect((await t.agent.call('pages.get', { url: '/idea' })).state).toBe('unpublished');
    expect((await t.agent.call('pages.list', { state: 'unpublished' })).pages).toMatchObject([
      { url: '/idea' },
    ]);
  });

  it('moves a retitled draft only when it is published', async () => {
    const saved = await t.agent.confirm('pages.update', { url: '/about', title: 'Story', publish: false });
    expect(saved).toMatchObject({
      url: '/about',
      published: false,
      notes: [expect.stringContaining('/story')],
    });
    expect((await t.agent.confirm('pages.publish', { url: '/about' })).url).toBe('/story');
    await t.agent.confirm('site.undo');
    expect(t.site.stored('/about')).toMatchObject({
      draft: { title: 'Story' },
      published: { title: 'About' },
    });
  });

  it('moves a page back when the first publication that renamed it is undone', async () => {
    await t.agent.call('pages.create', { target_url: '/', title: 'Idea', publish: false });
    await t.agent.confirm('pages.update', { url: '/idea', title: 'Plan' });
    expect((await t.agent.confirm('pages.publish', { url: '/idea' })).url).toBe('/plan');
    await t.agent.confirm('site.undo');
    expect(t.site.stored('/idea').draft).toMatchObject({ title: 'Plan' });
    expect((await t.site.visit('/idea')).status).toBe(404);
  });

  it('hides a page again when its first publication is undone', async () => {
    await t.agent.call('pages.create', { target_url: '/', title: 'Idea', publish: false });
    await t.agent.call('pages.publish', { url: '/idea' });
    await t.agent.confirm('site.undo');
    expect((await t.site.visit('/idea')).status).toBe(404);
    expect(t.site.stored('/idea').draft).toMatchObject({ title: 'Idea' });
    await t.agent.confirm('site.undo');
    expect(t.site.stored('/idea')).toBeUndefined();
  });
});
