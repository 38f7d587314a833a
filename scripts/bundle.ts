import { cpSync, mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { packExtension } from '@anthropic-ai/mcpb';
import { globSync } from 'tinyglobby';
import manifest from '../package.json' with { type: 'json' };
import { packagePath } from '../src/common/package.js';
import { bundleManifest } from './manifests.js';

/** sharp's native binaries fit one platform each. It falls back on this build, which fits all. */
const PORTABLE_SHARP = '@img/sharp-wasm32';

/** The packages and all that they require. Optional ones stay out, and with them every native binary. */
function withDependencies(names: string[]): Set<string> {
  const all = new Set(names);
  for (const name of all) {
    const { dependencies = {} } = JSON.parse(
      readFileSync(packagePath('node_modules', name, 'package.json'), 'utf8'),
    );
    for (const dependency of Object.keys(dependencies)) all.add(dependency);
  }
  return all;
}

const output = resolve(process.argv[2] ?? `${manifest.name}-${manifest.version}.mcpb`);
const external = Object.keys({ ...manifest.dependencies, ...manifest.optionalDependencies });
const packages = [...withDependencies([...external, PORTABLE_SHARP])].map((name) => `node_modules/${name}`);
const own = globSync([...manifest.files, 'package.json', 'LICENSE', 'README.md'], { cwd: packagePath() });

const folder = mkdtempSync(join(tmpdir(), 'sitewright-bundle-'));
try {
  for (const path of [...own, ...packages])
    cpSync(packagePath(path), join(folder, path), { recursive: true, dereference: true });
  writeFileSync(join(folder, 'manifest.json'), JSON.stringify(bundleManifest, null, 2));
  if (!(await packExtension({ extensionPath: folder, outputPath: output, silent: true })))
    throw new Error('The bundle could not be packed.');
  console.log(`${output} (${(statSync(output).size / 1e6).toFixed(1)} MB)`);
} finally {
  rmSync(folder, { recursive: true, force: true });
}
