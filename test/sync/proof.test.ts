import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { png, source } from '../media/support.js';
import { differences, wholeSite } from '../stages/support.js';
import { live, plainFolder, type Side, useTwoSites } from './support.js';

const KINDS = [
  'append',
  'append',
  'draft',
  'publish',
  'create',
  'move',
  'rename',
  'retitle',
  'delete',
  'order',
  'link',
  'link',
  'upload',
  'caption',
  'shared',
  'component',
  'hide',
] as const;
const edit = fc.record({
  onA: fc.boolean(),
  kind: fc.constantFrom(...KINDS),
  x: fc.nat(999),
  y: fc.nat(999),
});
const round = fc.record({
  edits: fc.array(edit, { minLength: 2, maxLength: 6 }),
  aFirst: fc.boolean(),
  branch: fc.option(fc.nat(999), { freq: 2 }),
  prefer: fc.constantFrom('source', 'target'),
});
type Edit = typeof edit extends fc.Arbitrary<infer T> ? T : never;

/** Each edit that adds text adds a word of its own. Some are refused, such as a move into the page itself. */
async function apply(side: Side, { kind, x, y }: Edit, word: string) {
  const { pages } = await side.call('pages.list');
  const urls: string[] = pages.map((page: any) => page.url);
  const [url, other] = [urls[x % urls.length]!, urls[y % urls.length]!];
  const append = async (text: string, publish?: boolean) => {
    const { fields } = await side.call('pages.get', { url });
    return side.confirm('pages.update', {
      url,
      publish,
      fields: { '+main': `${fields['+main'] ?? ''}\n\n${text}` },
    });
  };
  const upload = (bytes: Buffer) =>
    side.confirm('media.upload', { url, source: source(`p${y % 2}.png`, bytes), overwrite: true });
  const actions = {
    append: () => append(word),
    draft: () => append(word, false),
    link: () => append(`[${word}](${other})`),
    publish: () => side.confirm('pages.publish', { url }),
    create: () =>
      side.confirm('pages.create', {
        target_url: url,
        title: `N${y % 3}`,
        template: 'page',
        fields: { '+main': word },
      }),
    move: () => side.confirm('pages.move', { url, target_url: other }),
    rename: () => side.confirm('pages.update', { url, slug: `n${y % 3}` }),
    retitle: () => side.confirm('pages.update', { url, title: word }),
    delete: () => side.confirm('pages.delete', { url }),
    order: () => side.confirm('pages.move', { url, position: 1 }),
    upload: () => upload(png(y % 250)),
    caption: async () => (
      await upload(png()),
      side.confirm('media.caption', { url, filename: `p${y % 2}.png`, caption: word })
    ),
    shared: () => side.confirm('shared.set', { fields: { [`text${y % 3}`]: word } }),
    component: () => side.confirm('shared.set_component', { name: `C${y % 2}`, content: word }),
    hide: () => side.confirm('pages.update', { url, hidden: true }),
  };
  await actions[kind]().then(
    () => done.add(kind),
    (error: Error) => expect(error.message).not.toMatch(/has no argument|is required|UNKNOWN/),
  );
}

const done = new Set<string>();
const wordsIn = (site: unknown) => new Set(JSON.stringify(site).match(/word\d+/g));

/** The page that each link leads to, told by the blocks that it began with. */
function linkTargets({ documents }: ReturnType<typeof wholeSite>) {
  const links = [
    ...JSON.stringify(documents.map((page) => page.draft ?? page.published)).matchAll(
      /href=\\"([^"]+)\\">(word\d+)/g,
    ),
  ];
  const pageAt = (url: string) => documents.find((page) => page.url === url);
  return new Map(
    links.map(([, url, word]) => [
      word,
      (pageAt(url!)?.draft ?? pageAt(url!)?.published)?.['+main']?.blocks[0].data.text,
    ]),
  );
}

const RUNS = Number(process.env.SYNC_RUNS ?? (process.env.TEST_THOROUGH ? 12 : 0));

describe.skipIf(RUNS === 0).each([
  ['two folders', plainFolder, RUNS],
  [`a folder and ${live.name}`, live, process.env.SYNC_RUNS ? RUNS : Math.floor(RUNS / 6)],
])('random edits on %s', (_name, second, numRuns) => {
  const t = useTwoSites(plainFolder, second);

  test.skipIf(numRuns === 0)(
    'synced both ways, they end equal with nothing lost, and stay so',
    async () => {
      await fc.assert(
        fc.asyncProperty(fc.array(round, { minLength: 2, maxLength: 2 }), async (rounds) => {
          await t.restart();
          await t.b.sync();
          let count = 0;
          for (const { edits, aFirst, branch, prefer } of rounds) {
            const known = wordsIn(wholeSite(t.a.root));
            for (const one of edits) await apply(one.onA ? t.a : t.b, one, `word${++count}`);
            const [first, next] = aFirst ? [t.a, t.b] : [t.b, t.a];
            const edited = [wholeSite(first.root), wholeSite(next.root)];
            if (branch !== null) {
              const urls = edited.flatMap(({ documents }) => documents.slice(1, -2).map(({ url }) => url));
              await first
                .sync({ url: urls[branch % urls.length] })
                .catch((error: Error) =>
                  expect(error.message).toMatch(/so nothing was written|Sync with that as url/),
                );
            }
            const before = [wholeSite(first.root), wholeSite(next.root)];

            let isSettled = false;
            const reply = await first.sync().catch((error: Error) => {
              expect(error.message).toMatch(/CONFLICT.*so nothing was written/);
              expect(differences(wholeSite(first.root), before[0])).toBe('');
              isSettled = true;
              return first.sync({ prefer });
            });
            if (reply.change_id && !first.proxy) {
              const merged = wholeSite(first.root);
              await first.confirm('site.undo');
              expect(differences(wholeSite(first.root), before[0])).toBe('');
              await first.sync({ prefer });
              expect(differences(wholeSite(first.root), merged)).toBe('');
            }
            expect(await first.sync()).not.toHaveProperty('change_id');
            await next.sync();

            const after = wholeSite(t.a.root);
            expect(differences(wholeSite(t.b.root), after)).toBe('');
            for (const side of [t.a, t.b]) expect(await side.sync()).not.toHaveProperty('change_id');
            if (isSettled) continue;
            const kept = wordsIn(after);
            expect([...wordsIn(edited)].filter((word) => !known.has(word) && !kept.has(word))).toEqual([]);
            const targets = linkTargets(after);
            const texts = JSON.stringify(after);
            for (const [word, page] of edited.flatMap((site) => [...linkTargets(site)]))
              if (page && !page.includes('href') && texts.includes(`"${page}"`) && targets.has(word))
                expect(targets.get(word), word).toBe(page);
          }
        }),
        { numRuns, endOnFailure: true },
      );
      if (numRuns >= 12) expect([...done].sort()).toEqual([...new Set(KINDS)].sort());
    },
    600_000,
  );
});
