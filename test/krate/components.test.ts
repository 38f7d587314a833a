import { expect, test } from 'vitest';
import { isMissing, openProject, page, REAL } from './project.js';

const OLD_KRATE = { 'package.json': '{"devDependencies": {"@krate/core": "0.3.0"}}' };
const CARD = 'src/ui/price-card/price-card.tsx';
const FILES = {
  [CARD]: `import './price-card.css';\nexport function PriceCard() {\n  return <p>Cheap</p>;\n}\nexport default PriceCard;\n`,
  'src/ui/price-card/price-card.css': 'p { margin: 0; }\n',
  'src/ui/index.ts': "export { default as PriceCard } from './price-card/price-card';\n",
  'src/pages/index.tsx': `import PriceCard from '../ui/price-card/price-card';\r\n${page('<PriceCard></PriceCard>')}`,
};

test('rename gives a component another name wherever that name means it', async () => {
  const others = {
    'src/a.tsx': `import { PriceCard } from './ui';\nexport const all = { PriceCard, b: x.PriceCard, c: <PriceCard PriceCard="PriceCard" /> };\n`,
    'src/b.tsx': `import * as ui from './ui';\nimport { PriceCard as P } from './ui';\nexport const b: typeof P = <ui.PriceCard></ui.PriceCard>;\n`,
    'src/c.tsx': `import { PriceCard } from 'shop';\nexport const c = <PriceCard />;\n`,
    'src/pages/d.mdx': "import { PriceCard } from '../ui';\n\n<PriceCard>A</PriceCard> `<PriceCard />`\n",
  };
  const project = await openProject({ ...FILES, ...others });
  const { moved, warnings } = await project.apply('rename', { from: 'PriceCard', to: 'CostTile' });
  expect(moved).toEqual([
    'src/ui/price-card/price-card.css -> src/ui/cost-tile/cost-tile.css',
    `${CARD} -> src/ui/cost-tile/cost-tile.tsx`,
  ]);
  expect(warnings).toEqual([expect.stringContaining('occurs in src/a.tsx, src/c.tsx, src/pages/d.mdx:')]);
  const anew = (text: string) =>
    text.replaceAll('PriceCard', 'CostTile').replaceAll('price-card', 'cost-tile');
  for (const [path, text] of Object.entries(FILES)) expect(project.read(anew(path))).toBe(anew(text));
  expect(Object.keys(others).map(project.read)).toEqual([
    `import { CostTile } from './ui';\nexport const all = { PriceCard: CostTile, b: x.PriceCard, c: <CostTile PriceCard="PriceCard" /> };\n`,
    anew(others['src/b.tsx']),
    others['src/c.tsx'],
    "import { CostTile } from '../ui';\n\n<CostTile>A</CostTile> `<PriceCard />`\n",
  ]);
  await project.apply('undo');
  for (const [path, text] of Object.entries({ ...FILES, ...others })) expect(project.read(path)).toBe(text);
});

test('a renamed component keeps its tier, and files of other names keep their place', async () => {
  const project = await openProject({
    'krate.config.ts': "export default { serverComponents: ['Clock'], seo: { siteName: 'Clock' } };",
    'src/clock/parts.tsx': 'export const Clock = () => <p />;',
    'src/pages/about.tsx': 'export default function About() {}',
  });
  await project.apply('rename', { from: 'Clock', to: 'Watch' });
  await project.apply('rename', { from: 'About', to: 'Story' });
  expect(project.read('krate.config.ts')).toContain("['Watch'], seo: { siteName: 'Clock' }");
  expect(project.read('src/clock/parts.tsx')).toContain('const Watch');
  expect(project.read('src/pages/about.tsx')).toContain('function Story');
});

test('rename refuses a name that is taken, hidden, doubled or unknown', async () => {
  const project = await openProject(FILES);
  const refusal = async (to: string, script = '', from = 'PriceCard') => {
    project.write({ 'src/x.tsx': script });
    return (await project.refuse('rename', { from, to })).message;
  };
  expect(await refusal('Page')).toContain('uses the name Page');
  expect(await refusal('Link')).toContain('built-in');
  expect(await refusal('src/card.tsx')).toContain('give a new name');
  expect(await refusal('Tile', '', 'Nothing')).toContain('No file or component');
  expect(await refusal('Tile', 'const PriceCard = 1;')).toContain('is declared in');
  expect(await refusal('Tile', "import { PriceCard } from './ui';\n({ PriceCard }) => 1;")).toContain(
    'a second PriceCard',
  );
});

test('a change that would leave a component out of a page warns', async () => {
  const project = await openProject({
    ...FILES,
    ...OLD_KRATE,
    'src/all.ts': "export * from './ui/price-card/price-card';",
    'src/anon.tsx': 'export default () => <p />;',
  });
  const warnings = async (imports: string, tag: string) =>
    (await project.call('create_file', { path: '/new', content: `${imports}\n${page(`<${tag} />`)}` }))
      .warnings;
  const from = "from '../ui/price-card/price-card';";
  for (const [imports, tag, words] of [
    ['', 'PriceCard', 'is not imported'],
    [`import Tile ${from}`, 'Tile', 'is called PriceCard'],
    [`import { PriceCard as Tile } ${from}`, 'Tile', 'is called PriceCard'],
    [`import * as ui ${from}`, 'ui.PriceCard', 'is called PriceCard'],
    ["import { PriceCard } from '../ui';", 'PriceCard', 'comes through a named re-export'],
    ["import PriceCard from '../ui/price-card/price-card.js';", 'PriceCard', 'comes through'],
    ["import Tile from '../anon';", 'Tile', 'has no name'],
  ] as const)
    expect(await warnings(imports, tag)).toEqual([
      expect.stringContaining(`<${tag}> in src/pages/new.tsx ${words}`),
    ]);
  expect(await warnings(`import { PriceCard } ${from}`, 'PriceCard')).toBeUndefined();
  expect(await warnings("import { Tile } from 'shop';", 'Tile')).toBeUndefined();
  expect(await warnings("import { PriceCard } from '../all';", 'PriceCard')).toBeUndefined();
  const edit = { path: CARD, find: 'PriceCard', replace: 'Tile', replaceAll: true };
  expect((await project.call('edit_file', edit)).warnings).toEqual([
    expect.stringContaining('<PriceCard> in src/pages/index.tsx is called Tile'),
  ]);
});

test.skipIf(isMissing(REAL))(
  'check names what the real Krate leaves out, and rename loses nothing',
  async () => {
    const lost = `import Other from '../ui/price-card/price-card';\n${page('<Other />')}`;
    const project = await openProject({ ...FILES, 'src/pages/lost.tsx': lost }, REAL);
    await project.apply('rename', { from: 'PriceCard', to: 'Tile' });
    const { findings } = await project.call('check');
    expect(project.read('dist/index.html')).toContain('Cheap');
    expect(project.read('dist/lost/index.html')).not.toContain('Cheap');
    expect(findings.filter(({ rule }: any) => rule === 'site/missing-component')).toMatchObject([
      { route: '/lost', file: 'src/pages/lost.tsx', line: 3, col: 14 },
    ]);
  },
);

test('slips of a refactoring lose nothing', async () => {
  const project = await openProject({ ...FILES, 'src/pages/a/b.tsx': page('<a id="x" href="/a/b" />') });
  const uses = async (symbol: string) =>
    (await project.call('find_references', { symbol })).references.map(({ path }: any) => path);
  expect(await uses('src/ui/price-card/')).toEqual(['src/pages/index.tsx', 'src/ui/index.ts', CARD]);
  expect(await uses('src/pages/a')).toEqual(['src/pages/a/b.tsx']);

  const edits = [{ op: 'delete', path: CARD, find: 'Cheap' }];
  expect((await project.refuse('batch_edit', { edits })).message).toContain('would remove all of');
  const append = { route: '/a/b', selector: 'a', op: 'append', ast: 'id="y"' };
  const [attribute] = /> JSXAttr\S+/.exec((await project.refuse('edit_ast', append)).message)!;
  await project.apply('edit_ast', { ...append, op: 'replace', selector: `a ${attribute}` });
  expect(project.read('src/pages/a/b.tsx')).toContain('<a id="y" href');

  await project.apply('rename', { from: CARD, to: 'src/ui/tile' });
  expect([project.has('src/ui/tile.tsx'), project.has('src/ui/tile')]).toEqual([true, false]);
});
