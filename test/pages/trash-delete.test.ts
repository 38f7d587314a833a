import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { allTargets, useSite } from '../support/sites.js';

describe.each(allTargets)('trash_delete on $name', (target) => {
  const t = useSite(target);
  const inTrash = () => readdirSync(join(t.site.root, 'pages/.trash')).sort();
  const trash = (url: string) => t.agent.confirm('pages.delete', { url });

  it('asks, removes one page for good, and takes no other path', async () => {
    await trash('/blog');
    await trash('/contact');
    for (const url of ['/about', '/.trash/../about', '/.trash', '/.trash/blog/first'])
      expect((await t.agent.fail('pages.trash_delete', { url })).code).toBe('NOT_FOUND');
    for (const args of [{}, { url: '', all: false }, { url: '/.trash/blog', all: true }])
      expect((await t.agent.fail('pages.trash_delete', args)).code).toBe('VALIDATION');
    const args = { url: '/.trash/blog' };
    expect(await t.agent.call('pages.trash_delete', args)).toMatchObject({
      allowed: 'pending',
      irreversible: expect.stringContaining('cannot be brought back'),
    });
    expect(inTrash()).toEqual(['blog', 'contact']);

    expect(await t.agent.confirm('pages.trash_delete', args)).toMatchObject({ ok: true, deleted: 1 });
    expect(inTrash()).toEqual(['contact']);
    expect((await t.site.visit('/about')).status).toBe(200);
    expect((await t.agent.fail('site.undo')).message).toContain('deleted for good');
  });

  it('empties the trash, but not of a page that came after the preview', async () => {
    await trash('/blog');
    const { confirmToken } = await t.agent.call('pages.trash_delete', { all: true });
    await trash('/contact');
    expect((await t.agent.fail('pages.trash_delete', { all: true, confirm_token: confirmToken })).code).toBe(
      'CONFLICT',
    );
    expect(inTrash()).toEqual(['blog', 'contact']);
    expect(await t.agent.confirm('pages.trash_delete', { all: true })).toMatchObject({ deleted: 2 });
    expect(inTrash()).toEqual([]);
  });
});
