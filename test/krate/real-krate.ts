import { existsSync, mkdirSync, realpathSync, symlinkSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { packagePath } from '../../src/common/package.js';
import { startSink } from '../support/real-automad.js';
import { writeFiles } from '../support/scratch.js';

const INSTALLED = join(homedir(), '.cache/sitewright/krate/node_modules/@krate/core-linux-x64/bin/krate');
const binary = process.env.KRATE_TEST_BINARY ?? INSTALLED;

/** The compiler of Krate 0.3.0, if .ci/run has installed it. */
export const REAL_KRATE = existsSync(binary) ? binary : undefined;

let sink: ReturnType<typeof startSink> | undefined;

/**
 * Readies a project for the real compiler, and returns its environment. The compiler runs the config with
 * `npx tsx`, and needs an @krate/core, whose helpers are identities.
 */
export async function prepareForRealKrate(root: string) {
  writeFiles(root, {
    'node_modules/@krate/core/package.json': '{"version": "0.3.0", "type": "module", "main": "index.js"}',
    'node_modules/@krate/core/index.js': 'export const defineConfig = (config) => config;\n',
  });
  mkdirSync(join(root, 'node_modules/.bin'));
  symlinkSync(realpathSync(packagePath('node_modules/.bin/tsx')), join(root, 'node_modules/.bin/tsx'));
  const { env } = await (sink ??= startSink());
  return {
    ...env,
    HTTP_PROXY: env.http_proxy,
    npm_config_offline: 'true',
    npm_config_update_notifier: 'false',
  };
}
