import { existsSync, readdirSync, readFileSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, it } from 'vitest';
import { startAgent } from '../support/agent.js';
import { fixtureSite } from '../support/fixture-site.js';

const textOfAbout = (root: string) => readFileSync(join(root, 'pages/about/data'), 'utf8');

it('two servers with different state folders lose no append, and leave nothing behind', async () => {
  const root = fixtureSite();
  const agents = await Promise.all([0, 1].map(() => startAgent({ dir: root, ownProcess: true })));
  const lines = agents.map((_agent, who) => Array.from({ length: 15 }, (_item, at) => `Line ${who}-${at}.`));
  await Promise.all(
    agents.map(async (agent, who) => {
      for (const content of lines[who]!) await agent.call('pages.edit', { url: '/about', append: content });
    }),
  );
  for (const line of lines.flat()) expect(textOfAbout(root)).toContain(line);
  expect(readdirSync(join(root, 'shared'))).toEqual(['data']);
});

it('waits for a server in another container, and clears up after it once its claim expires', async () => {
  const claim = `shared/.sitewright-lock/${'0'.repeat(12)}-1-${'a'.repeat(32)}.DS_Store`;
  const leftovers = ['pages/blog/first', 'packages/test/plain'].map(
    (folder) => `${folder}/.sitewright-${'b'.repeat(32)}.DS_Store`,
  );
  const root = fixtureSite(Object.fromEntries([claim, ...leftovers].map((file) => [file, ''])));
  const agent = await startAgent({ dir: root });
  const update = agent.call('pages.update', { url: '/about', fields: { intro: 'Waited' } });
  await sleep(150);
  expect(textOfAbout(root)).not.toContain('Waited');
  expect(leftovers.filter((file) => existsSync(join(root, file)))).toEqual(leftovers);

  utimesSync(join(root, claim), 0, 0);
  await update;
  expect(textOfAbout(root)).toContain('Waited');
  expect([claim, ...leftovers].filter((file) => existsSync(join(root, file)))).toEqual([]);
});
