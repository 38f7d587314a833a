import { writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { Script } from 'node:vm';
import type * as Sdk from '@modelcontextprotocol/server';
import { build, type BuildOptions, type Plugin } from 'esbuild';
import { packagePath } from '../src/common/package.js';

const SDK = /^@modelcontextprotocol\/server(\/stdio)?$/;

/** What the bundle gets in place of the SDK. Under another V8 the cache is ignored, and the source is compiled. */
const LOADER = `
  const { readFileSync } = require('node:fs');
  const read = (name) => readFileSync(require('node:path').join(__filename, '../..', name));
  const script = new (require('node:vm').Script)(read('sdk.js').toString(), { filename: 'sdk.js', cachedData: read('sdk.cache') });
  module.exports = script.runInThisContext()(require);`;

export const precompiledSdk: Plugin = {
  name: 'precompiled-sdk',
  setup(bundler) {
    bundler.onResolve({ filter: SDK }, () => ({ path: 'sdk', namespace: 'precompiled' }));
    bundler.onLoad({ filter: /./, namespace: 'precompiled' }, () => ({ contents: LOADER }));
  },
};

/** V8 caches only the functions that have run, so a handshake runs those that start-up needs. */
async function shakeHands({ InMemoryTransport, Server }: typeof Sdk): Promise<void> {
  const [client, transport] = InMemoryTransport.createLinkedPair();
  const about = { name: 'build', version: '1' };
  const server = new Server(about, { capabilities: { tools: {} } });
  server.setRequestHandler('tools/list', () => ({ tools: [] }));
  await server.connect(transport);
  const params = { protocolVersion: '2025-11-25', capabilities: {}, clientInfo: about };
  for (const method of ['initialize', 'tools/list']) {
    const answered = new Promise((resolve) => (client.onmessage = resolve));
    await client.send({ jsonrpc: '2.0', id: 1, method, params });
    await answered;
  }
  await server.close();
}

/**
 * Compiling the SDK is a large part of start-up, and Node 20 has no compile cache for modules. So it is bundled
 * apart, as a script with V8's cache beside it. Returns the files that went into it.
 */
export async function precompileSdk(options: BuildOptions): Promise<string[]> {
  const { outputFiles, metafile } = await build({
    ...options,
    stdin: {
      contents:
        "export * from '@modelcontextprotocol/server'; export * from '@modelcontextprotocol/server/stdio';",
      resolveDir: packagePath(),
    },
    alias: { '@modelcontextprotocol/server/_shims': packagePath('src/mcp/sdk-shims.ts') },
    format: 'cjs',
    banner: { js: '(function (require, module = {}) {' },
    footer: { js: 'return module.exports })' },
    metafile: true,
    write: false,
  });
  const source = outputFiles[0]?.text ?? '';
  const script = new Script(source, { filename: 'sdk.js' });
  await shakeHands(script.runInThisContext()(createRequire(import.meta.url)));
  writeFileSync(packagePath('dist/sdk.js'), source);
  writeFileSync(packagePath('dist/sdk.cache'), script.createCachedData());
  return Object.keys(metafile.inputs);
}
