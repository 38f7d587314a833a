import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { afterEach, describe, expect, it } from 'vitest';
import {
  EMPTY_CONFIG_FILE,
  parseConfigFile,
  withConfigValues,
} from '../../src/automad/backend/folder/config-file.js';
import { has } from '../../src/automad/model/releases.js';
import { startAgent } from '../support/agent.js';
import { fixtureSite } from '../support/fixture-site.js';
import { newestInstall } from '../support/real-automad.js';
import { writeFiles } from '../support/scratch.js';
import { realTargets, useSite } from '../support/sites.js';
import { configSource, readConfig } from '../support/stand-in/config-files.js';

const KEY = 'a-key-of-thirty-two-characters-or-more';
const AWKWARD = `It's "so"\nC:\\new\\`;
const text = fc.string({
  unit: fc.oneof(fc.constantFrom(...`'"\\\n\${}&;`.split('')), fc.string({ unit: 'grapheme', maxLength: 1 })),
});

describe('rewriting a config file', () => {
  it('keeps the other keys, the form, what surrounds it and the line endings, whatever the values', () => {
    const forms = fc.constantFrom(
      ['return <<< JSON', '{"A": "$&!"}', 'JSON;'],
      ["return <<< 'JSON'", '{"A": "$&!"}', 'JSON;'],
      ["defined('AUTOMAD') or die();", `return '{"A": "$&!"}';`],
    );
    fc.assert(
      fc.property(text, fc.constantFrom('\n', '\r\n'), forms, (typed, end, form) => {
        const source = ["<?php // Ours {isn't it}", ...form, ''].join(end);
        const B = `${typed}\nJSON;$&`;
        const twice = withConfigValues('a', withConfigValues('a', source, { B }), { C: 1 });
        expect(parseConfigFile('a', twice)).toEqual({ A: '$&!', B, C: 1 });
        expect(twice.split(end)).toHaveLength(form.length === 3 ? 9 : 8);
        expect(twice).toContain(form.length === 3 ? "Ours {isn't it}" : `or die();${end}return '{`);
      }),
    );
  });

  it('reads what the dashboard saves, and encrypts so that only the key reads it', () => {
    fc.assert(
      fc.property(text, fc.constantFrom(44, 73), (A, beta) => {
        expect(parseConfigFile('a', configSource({ A }, beta))).toEqual({ A });
        const sealed = withConfigValues('a', configSource({ A }, beta), { B: 1 }, KEY);
        expect([KEY, `${KEY}!`, undefined].map((key) => parseConfigFile('a', sealed, key))).toEqual([
          { A, B: 1 },
          undefined,
          undefined,
        ]);
      }),
    );
  });

  it.each([
    '<?php return <<< JSON\n{"A": "$home"}\nJSON;',
    '<?php return json_encode([]);',
    "<?php return '{' . '}';",
  ])('refuses %j', (source) => expect(() => withConfigValues('a', source, { B: 1 })).toThrow('by hand'));
});

describe('a folder', () => {
  async function open(beta: number, files: Record<string, string>) {
    const dir = fixtureSite({
      'automad/src/server/App.php': `<?php const VERSION = '2.0.0-beta.${beta}';`,
      ...files,
    });
    const agent = await startAgent({ dir });
    return { agent, dir, source: (name: string) => readFileSync(join(dir, 'config', name), 'utf8') };
  }
  const sealed = withConfigValues('a', EMPTY_CONFIG_FILE, { AM_MAIL_FROM: 'shop@example.com' }, KEY);

  it('reads and writes the quoted form', async () => {
    const saved = { AM_AI_ASSISTANCE_INSTRUCTIONS: AWKWARD };
    const { agent, source } = await open(73, { 'config/config.php': configSource(saved, 73) });
    expect((await agent.call('config.get')).settings.aiInstructions.aiAssitanceInstructions).toBe(AWKWARD);
    await agent.confirm('config.set', { type: 'mcp', payload: { mcpEnabled: false } });
    expect(source('config.php')).toBe(configSource({ ...saved, AM_MCP_SERVER_ENABLED: false }, 73));
  });

  it('works beside an encrypted file, and leaves it alone', async () => {
    const { agent, dir, source } = await open(73, { 'config/config.mail.php': sealed });
    await agent.call('config.set', { type: 'cache', payload: { cacheLifetime: 60 } });
    expect(readConfig(dir).AM_CACHE_LIFETIME).toBe(60);
    const { settings, unreadable } = await agent.call('config.get');
    expect([settings.mail, unreadable.mail]).toEqual([undefined, expect.stringContaining('encrypted')]);
    expect((await agent.fail('config.set', { type: 'mail', payload: { smtpPort: 25 } })).code).toBe(
      'UNSUPPORTED',
    );
    expect(source('config.mail.php')).toBe(sealed);
  });

  it('keeps a file encrypted when .env names its key', async () => {
    const files = { 'config/config.mail.php': sealed, '.env': 'AM_ENCRYPTION_KEY_FILE=key', key: `${KEY}\n` };
    const { agent, source } = await open(73, files);
    await agent.confirm('config.set', { type: 'mail', payload: { smtpPort: 25 } });
    expect(source('config.mail.php')).toContain("return 'amenc:v1:");
    expect((await agent.call('config.get')).settings.mail).toMatchObject({
      from: 'shop@example.com',
      smtpPort: 25,
    });
  });

  it('quotes nothing of a broken file', async () => {
    const { agent } = await open(73, { 'config/config.mail.php': `<?php return '{"A": hunter}';` });
    expect((await agent.fail('config.get')).message).toBe(
      'config/config.mail.php holds no valid JSON. Repair it by hand.',
    );
  });

  it.each([
    [44, true, undefined],
    [73, false, ['AM_CACHE_ENABLED']],
  ])('takes false in .env as beta.%i does', async (beta, cacheEnabled, envKeys) => {
    const reply = await (await open(beta, { '.env': 'AM_CACHE_ENABLED=False' })).agent.call('config.get');
    expect([reply.settings.cache.cacheEnabled, reply.envKeys]).toEqual([cacheEnabled, envKeys]);
    expect('mcp' in reply.settings).toBe(beta === 73);
  });
});

describe.skipIf(!newestInstall).each(realTargets)('the folder of $name', (target) => {
  const t = useSite(target);
  afterEach(() => t.site && rmSync(join(t.site.root, '.env'), { force: true }));

  it('and its API read what the other wrote, and read .env alike', async () => {
    writeFiles(t.site.root, {
      '.env': `AM_ENCRYPTION_KEY=${KEY}\nAM_DEBUG_BROWSER=false\nAM_CACHE_ENABLED=true\n`,
    });
    const folder = await startAgent({ dir: t.site.root });
    await t.agent.confirm('config.set', {
      type: 'mail',
      payload: { from: "o'neil@example.com", smtpPassword: `It's "so"` },
    });
    await t.agent.confirm('config.set', { type: 'feed', payload: { feedFields: ['+main'] } });
    await folder.confirm('config.set', { type: 'mail', payload: { smtpPort: 2525 } });
    await folder.confirm('config.set', { type: 'cache', payload: { cacheLifetime: 60 } });
    const [live, onDisk] = [
      await (await t.site.startAgent()).call('config.get'),
      await folder.call('config.get'),
    ];
    expect(live.settings.mail).toMatchObject({
      from: "o'neil@example.com",
      smtpPort: 2525,
      smtpPasswordIsSet: true,
    });
    expect(onDisk.settings).toEqual(live.settings);
    expect(onDisk.envKeys.sort()).toEqual(live.envKeys.sort());
    const isEncrypted = readFileSync(join(t.site.root, 'config/config.mail.php'), 'utf8').includes('amenc:');
    expect(isEncrypted).toBe(has(target.install!.version, 'encryptedConfig'));
  });
});
