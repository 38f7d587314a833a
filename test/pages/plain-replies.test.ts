import { describe, expect, it } from 'vitest';
import { allTargets, useSite } from '../support/sites.js';

describe.each(allTargets)('what a change says on $name', (target) => {
  const t = useSite(target);

  it('names what visitors lose by a move under a private page', async () => {
    const { reason } = await t.agent.call('pages.move', { url: '/blog', target_url: '/team' });
    expect(reason).toContain('Visitors lose /blog, /blog/second, /blog/first, /blog/custom,');
  });

  it('tells the replacements that went live from those that wait in a draft', async () => {
    t.site.editAsColleague('/blog/first', 'draft', { intro: 'Theirs' });
    expect(
      await t.agent.confirm('site.search', {
        query: 'Text of (First|About)',
        is_regex: true,
        replace: 'New',
      }),
    ).toMatchObject({ live_in: '/about', drafts_in: '/blog/first' });
    expect((await t.site.visit('/about')).html).toContain('New.');
    expect((await t.site.visit('/blog/first')).html).toContain('Text of First');
  });

  it('counts a batch of one as one page', async () => {
    const items = [{ url: '/about', tags: ['x'] }];
    expect((await t.agent.call('pages.batch_update', { items, dry_run: true })).summary).toBe(
      'Update 1 page',
    );
  });
});
