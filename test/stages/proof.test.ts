import { describe, expect, it } from 'vitest';
import { callFor, sequences } from '../faults/random-calls.js';
import { png, source } from '../media/support.js';
import { fixtureSite } from '../support/fixture-site.js';
import { folderTarget, realTargets, standInTargets, startSite } from '../support/sites.js';
import { differences, serveFiles, wholeSite } from './support.js';

const CALLS_PER_STAGE = 20;
const THOROUGH = Boolean(process.env.TEST_THOROUGH);

/** Beside the calls on pages: files, the trash, components, theme files and undo. */
function anyCall(
  move: any,
  { documents, files }: ReturnType<typeof wholeSite>,
  changes: number,
  deleted: object,
): [string, object] {
  const { a, b } = move;
  const urls = documents.map(({ url }) => url).filter((url) => url.startsWith('/'));
  const images = Object.keys(files).filter((path) => /^pages\/.*\.png$/.test(path));
  const [, folder = '', filename = 'none.png'] =
    /^pages(.*)\/(.*)$/.exec(images[a % images.length] ?? '') ?? [];
  const file = { url: folder || '/', filename };
  const url = urls[a % urls.length];
  const others: [string, object][] = [
    ['media.upload', { url, source: source(`p${b % 3}.png`, png(b % 200)) }],
    ['media.upload', { url, source: source(`q${b % 2}.png`, png(b % 200)), overwrite: true }],
    ['media.caption', { ...file, caption: `Caption ${b}` }],
    ['media.rename', { ...file, new_name: `p${b % 3}.png` }],
    ['media.move', { ...file, target_url: urls[b % urls.length] }],
    ['media.delete', file],
    ['pages.update', { url, fields: { imageTeaser: `/pages${folder}/${filename}` } }],
    ['pages.delete', { url: urls[1 + (b % (urls.length - 1))] }],
    ['pages.trash_restore', deleted],
    ['pages.trash_restore', { ...deleted, target_url: url }],
    ['pages.move', { url, target_url: '/' }],
    ['theme.write', { theme: 'test/plain', path: `css/${b % 2}.css`, content: `a { order: ${a} }\n` }],
    ...(changes > 0 ? Array.from({ length: 3 }, (): [string, object] => ['site.undo', {}]) : []),
  ];
  return (a + b) % 5 < 2 ? others[(a * 7 + b) % others.length]! : callFor(move, urls);
}

const outcome = async (result: Promise<any>) => JSON.parse((await result).content[0].text);

describe.each([{ ...folderTarget, install: undefined }, standInTargets[1]!, ...realTargets.slice(-1)])(
  'random sequences on $name',
  (target) => {
    it.skipIf(target.missing).each(sequences())(
      'give the same site whether run directly or staged and released, and undo returns to the start (%#)',
      { timeout: 600_000 },
      async (moves) => {
        // A live site does not tell which pages its order files leave out.
        const content = fixtureSite({ 'pages/team/index': '["notes"]' });
        const [direct, site] = [
          await startSite({ ...folderTarget, install: undefined }, content),
          await startSite(target, content),
        ];
        serveFiles(site);
        const env = { AUTOMAD_WRITE_MODE: 'unrestricted' };
        const model = await direct.startAgent({ env });
        const agent = await site.startAgent({
          env: { ...env, ...(site.proxy && { AUTOMAD_THEMES_PATH: `${site.root}/packages` }) },
        });
        const states = [wholeSite(site.root)];
        const done: string[] = [];
        const expectSame = (actual: unknown, expected: unknown) => {
          const found = differences(actual, expected);
          expect(found, `${done.join('\n')}\n${found}\n`).toBe('');
        };
        const releases: string[] = [];
        try {
          const end = THOROUGH && !target.install ? moves.length : CALLS_PER_STAGE;
          for (let start = 0; start < end; start += CALLS_PER_STAGE) {
            let changes = 0;
            // A stage deletes a page as the site had it, so only what is deleted here is the same in both trashes.
            let deleted = { url: wholeSite(site.root).documents.at(-3)!.url };
            if (moves[start]!.flag !== undefined && deleted.url !== '/') {
              done.push(`pages.delete ${deleted.url} on the site`);
              await model.call('pages.delete', deleted);
              releases.push((await agent.call('pages.delete', deleted)).change_id);
              states.push(wholeSite(site.root));
            } else deleted = { url: '/none' };
            for (const move of moves.slice(start, start + CALLS_PER_STAGE)) {
              const [name, args] = anyCall(move, wholeSite(direct.root), changes, deleted);
              done.push(`${name} ${JSON.stringify(args).replace(/"base64":"[^"]*"/, '')}`);
              const staged = await outcome(agent.raw(name, { ...args, stage: 'job' }));
              // What a live site does not reveal cannot be staged.
              if (staged.code === 'UNSUPPORTED' && site.proxy) continue;
              const expected = await outcome(model.raw(name, args));
              // Behind a draft and out of reach, a live site does not tell whether a page was ever published.
              const published =
                site.proxy && name === 'pages.move' ? expected.published : staged.would_publish;
              expect(
                [staged.code, staged.url, published],
                `${done.join('\n')}\n${JSON.stringify([staged, expected])}`,
              ).toEqual([expected.code, expected.url, expected.published]);
              if (staged.trash_path) deleted = { url: staged.url };
              if (staged.change_id && name === 'site.undo') deleted = { url: '/none' };
              if (name === 'pages.trash_restore') deleted = { url: '/none' };
              if (staged.change_id) changes += name === 'site.undo' ? -1 : 1;
            }
            expectSame(wholeSite(site.root), states.at(-1));
            const rows = async (reader: typeof agent, args = {}) =>
              (await reader.call('pages.list', args)).pages.map((row: any) => ({
                ...row,
                state: Boolean(row.state),
              }));
            expectSame(await rows(agent, { stage: 'job' }), await rows(model));
            done.push('release');
            const released = await outcome(agent.raw('stage.release', { stage: 'job' }));
            expect(released, `${done.join('\n')}\n${JSON.stringify(released)}`).toMatchObject({ ok: true });
            expectSame(wholeSite(site.root), wholeSite(direct.root));
            if (released.change_id) releases.push(released.change_id);
            if (released.change_id) states.push(wholeSite(site.root));
          }
          expect(releases.length).toBeGreaterThan(0);
          for (const change_id of releases.toReversed()) {
            states.pop();
            done.push(`undo ${change_id}`);
            const undone = await outcome(agent.raw('site.undo', { change_id }));
            expect(undone, `${done.join('\n')}\n${JSON.stringify(undone)}`).toMatchObject({
              undone: change_id,
            });
            expectSame(wholeSite(site.root), states.at(-1));
          }
        } finally {
          await Promise.all([model.close(), agent.close()]);
          await Promise.all([direct.close(), site.close()]);
        }
      },
    );
  },
);
