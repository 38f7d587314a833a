import { describe, expect, it } from 'vitest';
import { httpClient, LEGACY, MODERN, speaking, startHttp, TOKENS } from '../protocol/connect.js';
import { fixtureSite } from '../support/fixture-site.js';
import { snapshotOf } from '../support/site-snapshot.js';

describe.each([LEGACY, MODERN])('two people on one HTTP server of %s', (version) => {
  it('each undo and publish only their own work unasked, also in a new session', async () => {
    const dir = fixtureSite();
    const { url } = await startHttp({ dir });
    const person =
      (token: string) =>
      async (name: string, args: object = {}) => {
        const [tool, action] = name.split('.');
        const client = await httpClient(url, speaking(version), token);
        const result: any = await client.callTool({
          name: `automad_${tool}`,
          arguments: { action, ...args },
        });
        return JSON.parse(result.content[0].text);
      };
    const [a, b] = [person(TOKENS[0]!), person(TOKENS[1]!)];
    const stored = (page: string) => snapshotOf(dir).find((other) => other.url === page)!;

    await a('pages.update', { url: '/about', fields: { intro: 'By A' } });
    const { change_id } = await b('pages.update', { url: '/blog', fields: { intro: 'By B' } });
    const { you, changes } = await a('site.history');
    expect(changes.map(({ caller }: any) => caller === you)).toEqual([false, true]);
    expect(JSON.stringify(changes)).not.toContain(TOKENS[0]);

    expect((await a('site.undo')).undone).toBe('c1');
    expect((await a('site.undo')).code).toBe('NOT_FOUND');
    expect((await a('site.undo', { change_id })).reason).toBe(
      `${changes[0].caller} made this change, not you.`,
    );
    expect(stored('/blog').published!.intro).toBe('By B');

    await b('pages.update', { url: '/contact', fields: { intro: 'Embargoed' }, publish: false });
    expect((await a('pages.update', { url: '/contact', tags: ['a'], publish: true })).published).toBe(false);
    // The draft now holds the work of both.
    for (const one of [a, b])
      expect((await one('pages.publish', { url: '/contact' })).allowed).toBe('pending');
    await a('site.undo');
    expect(stored('/contact').published!.intro).toBeUndefined();
    expect((await b('pages.publish', { url: '/contact' })).published).toBe(true);
  });
});
