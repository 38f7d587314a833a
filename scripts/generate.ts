import { readFileSync, writeFileSync } from 'node:fs';
import { unlessMissing } from '../src/common/files.js';
import { packagePath } from '../src/common/package.js';
import { marketplace, pluginManifest, registryEntry } from './manifests.js';
import { tableReference } from './table-reference.js';
import { toolReference } from './tool-reference.js';

function stored(file: string): string | undefined {
  return unlessMissing(() => readFileSync(packagePath(file), 'utf8'))?.replaceAll('\r\n', '\n');
}

function json(value: object): string {
  return `${JSON.stringify(value, null, 2)}\n`;
}

const files = {
  'docs/tools.md': toolReference,
  'docs/reference.md': tableReference,
  'server.json': json(registryEntry),
  '.claude-plugin/plugin.json': json(pluginManifest),
  '.claude-plugin/marketplace.json': json(marketplace),
};

for (const [file, text] of Object.entries(files)) {
  if (stored(file) === text) continue;
  if (process.argv.includes('--check')) {
    console.error(`${file} is stale. Run: npm run docs:tools`);
    process.exitCode = 1;
  } else writeFileSync(packagePath(file), text);
}
