import fc from 'fast-check';
import { expect, it } from 'vitest';
import { z } from 'zod';
import { argumentParser } from '../../src/actions/arguments.js';
import { snapshot } from '../cli/shell.js';
import { folderTarget, useSite } from '../support/sites.js';

const context = useSite({ ...folderTarget, install: undefined });

it('accepts objects, arrays, numbers and booleans that arrive as strings', async () => {
  const { agent, site } = context;
  await agent.call('pages.update', {
    url: '/about',
    fields: '{"intro":"New"}',
    tags: '["a"]',
    hidden: 'true',
  });

  expect(site.stored('/about').published).toMatchObject({ intro: 'New', tags: 'a', hidden: true });
  expect((await agent.call('pages.list', { limit: '2' })).pages).toHaveLength(2);
});

it('takes null and "" as absent, also for the arguments of other actions', async () => {
  const { agent, site } = context;
  const absent = { title: null, template: '', tags: null, confirm_token: '', position: null, context: '' };
  await agent.call('pages.update', { url: '/blog/first', fields: { textTeaser: 'New' }, ...absent });

  expect(site.stored('/blog/first').published).toMatchObject({
    title: 'First',
    template: 'post',
    tags: 'news, Café',
    textTeaser: 'New',
  });
});

it.each([
  ['pages.update', { url: '/about', feilds: {} }, /Did you mean fields\? Valid arguments: url, .*dry_run/],
  ['pages.batch_update', { items: [{ url: '/about', titel: 'A' }] }, /items\[0\] has no argument "titel"/],
  ['pages.updat', {}, /Did you mean update/],
  ['automad_pages', {}, /Choose from: list, get/],
  ['pages.delete', {}, /url is required/],
  ['pages.update', { url: '/about', hidden: 'maybe' }, /hidden: .*boolean/],
  ['pages.update', { url: '/about', fields: { intro: '\ud83d' } }, /half of a character/],
  ['pages.update', { url: '/about', fields: `{"a":${'['.repeat(5000)}${']'.repeat(5000)}}` }, /nests deeper/],
])('refuses bad arguments to %s, and says the repair (%#)', async (name, args, message) => {
  const before = snapshot(context.site.root);

  expect(await context.agent.fail(name, args)).toEqual({
    code: 'VALIDATION',
    message: expect.stringMatching(message),
  });
  expect(snapshot(context.site.root)).toEqual(before);
});

it('reads stringified arguments as it reads plain ones, and leaves text alone', () => {
  const parse = argumentParser(
    'test',
    {
      text: z.string(),
      count: z.number(),
      flag: z.boolean(),
      items: z.array(z.object({ name: z.string() })),
    },
    { reads: false, other: () => undefined },
  );
  const text = fc.oneof(fc.string({ minLength: 1 }), fc.json({ maxDepth: 1 }));
  const items = fc.array(fc.record({ name: text }));
  fc.assert(
    fc.property(text, fc.record({ count: fc.integer(), flag: fc.boolean(), items }), (given, others) => {
      const strings = Object.entries(others).map(([name, value]) => [name, JSON.stringify(value)]);
      expect(parse({ text: given, ...Object.fromEntries(strings) }).args).toEqual({ text: given, ...others });
    }),
  );
});
