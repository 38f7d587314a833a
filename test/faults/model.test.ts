import { describe, expect, it } from 'vitest';
import { fixtureSite } from '../support/fixture-site.js';
import { startAgent } from '../support/agent.js';
import { snapshotOf } from '../support/site-snapshot.js';
import { folderTarget, realTargets, standInTargets, startSite } from '../support/sites.js';
import { checkedCaller } from './invariants.js';
import { callFor, LENGTH, sequences, undoFor } from './random-calls.js';

/** A live site cannot unpublish, so it makes the published version private; visitors cannot tell. */
const asSeen = (root: string) =>
  snapshotOf(root).map((page) =>
    page.draft && page.published?.private ? { ...page, published: undefined } : page,
  );

describe.each([standInTargets[0]!, ...realTargets.slice(-1)])(
  'random sequences on a folder and on $name',
  (target) => {
    it.skipIf(target.missing).each(sequences())(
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

describe.each([{ ...folderTarget, install: undefined }, standInTargets[1]!, ...realTargets.slice(-1)])(
  'random sequences with undos in any order on $name',
  (target) => {
    it.skipIf(target.missing).each(sequences())(
      'change nothing that the dry run did not show, and make nothing private public unasked (%#)',
      { timeout: 600_000 },
      async (moves) => {
        const site = await startSite(target);
        const agent = await site.startAgent();
        const call = checkedCaller(agent, site.root);
        try {
          let changes = 0;
          for (const next of moves) {
            const urls = snapshotOf(site.root).flatMap(({ url }) => (url.startsWith('/') ? url : []));
            if (await call(...(undoFor(next, changes) ?? callFor(next, urls)))) changes += 1;
          }
          expect(changes).toBeGreaterThan(LENGTH / 4);
        } finally {
          await agent.close();
          await site.close();
        }
      },
    );
  },
);
