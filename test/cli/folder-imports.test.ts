import { expect, it } from 'vitest';
import { importFaults } from '../../scripts/folder-imports.js';

it('finds a circle between folders, through types, late imports and different files', () => {
  const sources = {
    'src/a/one.ts': "import type { B } from '../b/deep/one.js';",
    'src/b/two.ts': "const c = await import('../c/one.js');",
    'src/c/two.ts': "import { fs } from 'node:fs';",
  };
  expect(importFaults(sources)).toEqual([]);
  expect(importFaults({ ...sources, 'src/c/two.ts': "export * from '../a/two.js';" })).toEqual([
    expect.stringMatching(/^A circle in src: src\/a\/one.ts imports .*; src\/c\/two.ts imports/),
  ]);
});

it('finds a circle between a folder and one inside it, and an import that points up', () => {
  expect(
    importFaults({ 'src/a/x.ts': "import './b/y.js';", 'src/a/b/y.ts': "import '../z.js';" }),
  ).toHaveLength(1);
  expect(importFaults({ 'src/automad/model/x.ts': "import '../steps/y.js';" })).toEqual([
    'src/automad/model/x.ts imports src/automad/steps/y.js, which is above it',
  ]);
});
