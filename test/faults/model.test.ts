import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { fixtureSite, paragraphs } from '../support/fixture-site.js';
import { startAgent } from '../support/agent.js';
import { snapshotOf } from '../support/site-snapshot.js';
import { realTargets, standInTargets, startSite } from '../support/sites.js';

const SEQUENCES = Number(process.env.MODEL_SEQUENCES ?? 2);
const LENGTH = 60;
const TITLES = ['Alpha', 'Beta', 'Über uns', 'Feed', 'About', 'Q & A'];

/** An action with numbers in place of pages, so that it fits whatever the site has become. */
const move = fc.record({
  kind: fc.nat(13),
  a: fc.nat(999),
  b: fc.nat(999),
  flag: fc.constantFrom(undefined, undefined, true, false),
});

function callFor({ kind, a, b, flag }: any, urls: string[]): [string, object] {
  const [url, other] = [urls[a % urls.length], urls[b % urls.length]];
  const title = TITLES[b % TITLES.length];
  const link = { '+main': paragraphs(`See <a href="${other}">page ${a}</a>`) };
  const calls: [string, object][] = [
    [
      'pages.create',
      { target_url: url, title, date: '2027-01-01', template: 'page', fields: link, publish: flag },
    ],
    ['pages.create', { target_url: url, title, date: '2027-01-01', tags: ['new'], template: 'post' }],
    ['pages.update', { url, fields: link, publish: flag }],
    ['pages.update', { url, fields: { intro: b % 3 ? `Intro ${b}` : '' }, publish: flag }],
    ['pages.update', { url, title, publish: flag }],
    ['pages.update', { url, hidden: flag ?? true, tags: [`t${b % 3}`] }],
    ['pages.publish', { url }],
    ['pages.discard_draft', { url }],
    ['pages.move', { url, target_url: other }],
    ['pages.move', { url, position: (b % 3) + 1 }],
    ['pages.duplicate', { url }],
    ['pages.delete', { url: urls.at(-1 - (a % 3)) }],
    [
      'pages.batch_update',
      {
        items: [
          { url, tags: ['batch'] },
          { url: other, title },
        ],
      },
    ],
    ['shared.set', { fields: { sitename: `Site ${b}` }, publish: flag }],
  ];
  return calls[kind]!;
}

/** A live site cannot unpublish, so it makes the published version private; visitors cannot tell. */
const asSeen = (root: string) =>
  snapshotOf(root).map((page) =>
    page.draft && page.published?.private && page.url !== '/team' && !page.draft.private
      ? { ...page, published: undefined }
      : page,
  );

describe.each([standInTargets[0]!, ...realTargets.slice(-1)])(
  'random sequences on a folder and on $name',
  (target) => {
    it
      .skipIf(target.missing)
      .each(
        fc
          .sample(fc.array(move, { minLength: LENGTH, maxLength: LENGTH }), SEQUENCES)
          .map((moves) => [moves] as const),
      )(
      'give the same site, and undoing them all gives the first (%#)',
      { timeout: 600_000 },
      async (moves) => {
        const env = { AUTOMAD_WRITE_MODE: 'unrestricted' };
        const [folder, live] = [fixtureSite(), await startSite(target)];
        const agents = [await startAgent({ dir: folder, env }), await live.startAgent({ env })];
        const start = asSeen(folder);
        const done: string[] = [];
        const both = async (name: string, args: object) => {
          done.push(`${name} ${JSON.stringify(args)}`);
          const replies = await Promise.all(
            agents.map(async (agent) => JSON.parse((await agent.raw(name, args)).content[0].text)),
          );
          const [onFolder, onLive] = replies.map(({ code, url, published, change_id }) => ({
            code,
            url,
            published,
            change_id,
          }));
          expect(onLive, `${done.join('\n')}\n${JSON.stringify(replies)}`).toEqual(onFolder);
          expect(asSeen(live.root), done.join('\n')).toEqual(asSeen(folder));
          return replies[0];
        };
        try {
          let changes = 0;
          for (const next of moves) {
            const urls = asSeen(folder)
              .map((page) => page.url)
              .filter((url) => url.startsWith('/'));
            if ((await both(...callFor(next, urls))).change_id) changes += 1;
          }
          expect(changes).toBeGreaterThan(LENGTH / 3);
          for (; changes > 0; changes--)
            expect(await both('site.undo', {}), done.join('\n')).toMatchObject({ ok: true });
          expect(asSeen(folder)).toEqual(start);
        } finally {
          await Promise.all(agents.map((agent) => agent.close()));
          await live.close();
        }
      },
    );
  },
);
