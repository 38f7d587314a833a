import { chmodSync, rmSync, writeFileSync } from 'node:fs';
import { build } from 'esbuild';
import manifest from '../package.json' with { type: 'json' };
import { catalogOf } from '../src/actions/catalog.js';
import { automadToolkit } from '../src/automad/toolkit.js';
import { packagePath } from '../src/common/package.js';
import { krateToolkit } from '../src/krate/toolkit.js';

/** Bundled CommonJS libraries expect these names, which ES modules lack. */
const COMMONJS_NAMES =
  "import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url),__filename=import.meta.filename;";

const { optionalDependencies = {} } = manifest as { optionalDependencies?: Record<string, string> };

rmSync(packagePath('dist'), { recursive: true, force: true });
await build({
  entryPoints: { main: packagePath('src/cli/main.ts') },
  outdir: packagePath('dist/chunks'),
  bundle: true,
  splitting: true,
  minify: true,
  format: 'esm',
  platform: 'node',
  target: 'node20.19',
  external: Object.keys(optionalDependencies),
  banner: { js: COMMONJS_NAMES },
  logLevel: 'warning',
});
writeFileSync(packagePath('dist/cli.js'), "#!/usr/bin/env node\nimport './chunks/main.js';\n");
chmodSync(packagePath('dist/cli.js'), 0o755);
writeFileSync(packagePath('dist/automad.json'), JSON.stringify(catalogOf(automadToolkit)));
writeFileSync(packagePath('dist/krate.json'), JSON.stringify(catalogOf(krateToolkit)));
