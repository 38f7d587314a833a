import { chmodSync, copyFileSync, rmSync, writeFileSync } from 'node:fs';
import { build } from 'esbuild';
import manifest from '../package.json' with { type: 'json' };
import { catalogOf } from '../src/actions/catalog.js';
import { automadToolkit } from '../src/automad/tools/toolkit.js';
import { packagePath } from '../src/common/package.js';
import { krateToolkit } from '../src/krate/toolkit.js';
import { buildViews } from './build-views.js';
import { licenceNotices } from './licences.js';

/** Bundled CommonJS libraries expect these names, which ES modules lack. */
const COMMONJS_NAMES =
  "import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url),__filename=import.meta.filename;";

rmSync(packagePath('dist'), { recursive: true, force: true });
const { metafile } = await build({
  bundle: true,
  minify: true,
  platform: 'node',
  // Under "browser" the SDK picks its small schema validator in place of Ajv, which is a tenth of start-up.
  // With "worker", other packages pick a build that needs no DOM.
  conditions: ['worker', 'browser', 'module'],
  target: 'node20.19',
  logLevel: 'warning',
  entryPoints: { main: packagePath('src/cli/main.ts') },
  outdir: packagePath('dist/chunks'),
  splitting: true,
  format: 'esm',
  external: Object.keys({ ...manifest.dependencies, ...manifest.optionalDependencies }),
  metafile: true,
  banner: { js: COMMONJS_NAMES },
});
writeFileSync(packagePath('dist/cli.js'), "#!/usr/bin/env node\nimport './chunks/main.js';\n");
chmodSync(packagePath('dist/cli.js'), 0o755);
writeFileSync(packagePath('dist/automad.json'), JSON.stringify(catalogOf(automadToolkit)));
writeFileSync(packagePath('dist/krate.json'), JSON.stringify(catalogOf(krateToolkit)));
// It runs in the browser, and its licence (MPL 2.0) wants the file kept with its notice.
const AXE = 'node_modules/axe-core/axe.min.js';
copyFileSync(packagePath(AXE), packagePath('dist/axe.min.js'));
const bundled = [...Object.keys(metafile.inputs), AXE, ...(await buildViews())];
writeFileSync(packagePath('dist/THIRD-PARTY-NOTICES.txt'), licenceNotices(bundled));
