import { describe, expect, it } from 'vitest';
import { paragraphs, publishedFile } from '../support/fixture-site.js';
import { writeFiles } from '../support/scratch.js';
import { everyRelease, useSite } from '../support/sites.js';

const component = (id: string, name: string) => ({
  id,
  name,
  collapsed: true,
  ...paragraphs(`Text of ${name}`),
});

describe.each(everyRelease)('components on $name', (target) => {
  const t = useSite(target);
  const published = () => t.site.stored('components').published.components;
  const seed = (...components: object[]) => {
    writeFiles(t.site.root, { 'shared/components': publishedFile({ components }) });
    t.site.dropCache();
  };

  it('leaves a site without components working when they are read, published or discarded', async () => {
    expect(await t.agent.call('shared.components')).toEqual({ state: 'published', components: [] });
    for (const action of ['publish', 'discard_draft'])
      expect((await t.agent.call(`shared.${action}`, { part: 'components' })).changed).toBe(false);
    expect(t.site.stored('components')).toBeUndefined();
    expect((await t.site.visit('/')).status).toBe(200);
  });

  it('creates the first one, which a page embeds as the reply says, and undoes that', async () => {
    const { id, embed, change_id } = await t.agent.call('shared.set_component', {
      name: 'Signup',
      content: 'Join **now**',
    });
    await t.agent.call('pages.update', { url: '/about', fields: { '+main': `Hello\n\n${embed}` } });
    expect((await t.site.visit('/about')).html).toContain(t.site.automad ? 'Join <strong>now</strong>' : id);
    expect((await t.agent.call('shared.components')).components).toEqual([
      { id, name: 'Signup', content: 'Join **now**' },
    ]);
    await t.agent.confirm('site.undo', { change_id });
    expect(published()).toEqual([]);
    expect((await t.site.visit('/about')).status).toBe(200);
  });

  it('drafts the first one, and publishes or discards it', async () => {
    const draft = () =>
      t.agent.call('shared.set_component', { name: 'A', content: paragraphs('One'), publish: false });
    await draft();
    await t.agent.confirm('shared.discard_draft');
    expect((await t.site.visit('/')).status).toBe(200);
    expect((await t.agent.call('shared.components')).components).toEqual([]);
    await draft();
    await t.agent.call('shared.publish');
    expect(published()).toMatchObject([{ name: 'A', blocks: [{ data: { text: 'One' } }] }]);
  });

  it('updates and renames one, and keeps its id and the others', async () => {
    seed(component('a', 'Café'), component('b', 'Other'));
    await t.agent.call('shared.set_component', { name: 'CAFE\u0301', content: 'Text of the shop' });
    await t.agent.call('shared.set_component', { name: 'a', new_name: 'Shop' });
    expect(published()).toEqual([
      { ...component('a', 'Shop'), ...paragraphs('Text of the shop') },
      component('b', 'Other'),
    ]);
    expect((await t.agent.fail('shared.set_component', { name: 'Shop', new_name: 'other' })).code).toBe(
      'CONFLICT',
    );
    expect((await t.agent.fail('shared.components', { name: 'Shp' })).message).toContain(
      'Did you mean Shop?',
    );
  });

  it('refuses one that would embed itself', async () => {
    seed(component('a', 'A'), component('b', 'B'));
    await t.agent.call('shared.set_component', { name: 'A', content: '::component {"id":"b"}' });
    expect(
      (await t.agent.fail('shared.set_component', { name: 'B', content: '::component {"id":"a"}' })).message,
    ).toContain('embed itself');
  });

  it('deletes the last one after a confirmation that names its users, and restores it', async () => {
    seed(component('a', 'A'));
    await t.agent.call('pages.update', { url: '/about', fields: { '+main': '::component {"id":"a"}' } });
    const pending = await t.agent.call('shared.delete_component', { name: 'A' });
    expect(pending).toMatchObject({ allowed: 'pending', used_by: ['/about'] });
    await t.agent.call('shared.delete_component', { name: 'A', confirm_token: pending.confirmToken });
    expect(published()).toEqual([]);
    expect((await t.site.visit('/about')).status).toBe(200);
    await t.agent.confirm('site.undo');
    expect(published()).toEqual([component('a', 'A')]);
  });

  it("joins someone else's draft, and asks which draft to publish when there are two", async () => {
    seed(component('a', 'A'));
    t.site.editAsColleague('components', 'draft', { components: [component('a', 'Secret')] });
    t.site.editAsColleague('shared', 'draft', { sitename: 'Secret' });
    expect((await t.agent.call('shared.set_component', { name: 'B', content: 'Two' })).published).toBe(false);
    expect(published()).toEqual([component('a', 'A')]);
    expect((await t.agent.fail('shared.publish')).message).toContain('Pass part');
    await t.agent.confirm('shared.publish', { part: 'components' });
    expect(published()).toMatchObject([{ name: 'Secret' }, { name: 'B' }]);
    expect(t.site.stored('shared').published.sitename).toBe('Test Site');
  });
});
