import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, describe, expect, it } from 'vitest';
import { readConfig } from '../../src/automad/backend/folder/installation.js';
import { pageFile } from '../support/fixture-site.js';
import { writeFiles } from '../support/scratch.js';
import { everyRelease, useSite } from '../support/sites.js';

const configFile = (values: object) => `<?php return <<< 'JSON'\n${JSON.stringify(values)}\nJSON;\n`;

describe.each(everyRelease)('settings on $name', (target) => {
  const t = useSite(target);
  const stored = () => readConfig(t.site.root);
  const settings = async () => (await t.agent.call('config.get')).settings;
  const set = (type: string, payload: object) => t.agent.confirm('config.set', { type, payload });
  const storeByHand = (values: object) =>
    writeFiles(t.site.root, { 'config/config.php': configFile({ ...stored(), ...values }) });
  afterEach(() => {
    for (const file of ['.env', 'config/config.local.php']) rmSync(join(t.site.root, file), { force: true });
  });

  it('gives the current values and no secret', async () => {
    storeByHand({
      AM_MAIL_SMTP_PASSWORD: 'hunter2',
      AM_MAIL_SMTP_USERNAME: 'hunter3',
      AM_CACHE_LIFETIME: 3600,
    });
    const reply = await t.agent.call('config.get');
    expect(reply).toMatchObject({
      sitename: 'Test Site',
      dashboard: expect.stringContaining('/dashboard'),
      settings: {
        cache: { cacheEnabled: true, cacheMonitorDelay: 120, cacheLifetime: 3600 },
        feed: { feedEnabled: true, feedFields: ['+hero', '+main'] },
        i18n: { i18nEnabled: false },
      },
    });
    const changed = await set('cache', { cacheLifetime: 60 });
    expect(JSON.stringify([reply, changed, await t.agent.call('site.history')])).not.toMatch(/hunter|@/);
    expect(stored().AM_MAIL_SMTP_PASSWORD).toBe('hunter2');
  });

  it('keeps the rest of a group, also a value that changed behind the cache, and undoes only its own', async () => {
    await settings();
    storeByHand({ AM_CACHE_MONITOR_DELAY: 300 });
    const args = { type: 'cache', payload: { cacheLifetime: '600' } };
    expect((await t.agent.call('config.set', { ...args, dry_run: true })).diff).toContain(
      '+cacheLifetime: 600',
    );
    expect(stored().AM_CACHE_LIFETIME).not.toBe(600);
    await t.agent.call('config.set', args);
    expect(await settings()).toMatchObject({
      cache: { cacheEnabled: true, cacheMonitorDelay: 300, cacheLifetime: 600 },
    });

    storeByHand({ AM_CACHE_MONITOR_DELAY: 60 });
    await t.agent.confirm('site.undo');
    expect(stored()).toMatchObject({ AM_CACHE_MONITOR_DELAY: 60, AM_CACHE_LIFETIME: 43200 });
  });

  it('takes "false" for false, and keeps the fields of the feed', async () => {
    await set('feed', { feedFields: '["+main"]' });
    await set('feed', { feedEnabled: 'false' });
    expect(stored()).toMatchObject({ AM_FEED_ENABLED: false, AM_FEED_FIELDS: '+main' });
    expect((await t.site.visit('/feed')).status).toBe(404);
  });

  it('refuses an unknown type, an unknown name and a wrong value', async () => {
    const before = stored();
    const refusals: [string, object, string][] = [
      ['post', { from: 'a' }, 'cache'],
      ['cache', { lifetime: 5 }, 'Did you mean cacheLifetime?'],
      ['cache', { cacheLifetime: '1h' }, 'whole number'],
      ['cache', { cacheLifetime: -1 }, 'whole number'],
      ['cache', { cacheEnabled: 'maybe' }, 'true or false'],
      ['translation', { translation: '/config/accounts.php' }, 'no language'],
      ['feed', {}, 'Nothing to set'],
    ];
    for (const [type, payload, message] of refusals)
      expect((await t.agent.fail('config.set', { type, payload })).message).toContain(message);
    expect(stored()).toEqual(before);
  });

  it('refuses to undo a setting that has changed since', async () => {
    await set('cache', { cacheLifetime: 600 });
    storeByHand({ AM_CACHE_LIFETIME: 900 });
    expect((await t.agent.fail('site.undo')).code).toBe('CONFLICT');
  });

  it('reports a setting that another file overrides, and leaves the others', async () => {
    writeFiles(t.site.root, { 'config/config.local.php': configFile({ AM_CACHE_LIFETIME: 900 }) });
    const payload = { cacheLifetime: 600, cacheMonitorDelay: 60 };
    expect((await t.agent.fail('config.set', { type: 'cache', payload })).message).toContain(
      'overrides AM_CACHE_LIFETIME',
    );
    expect((await settings()).cache).toMatchObject({ cacheLifetime: 900, cacheMonitorDelay: 120 });
  });

  it('asks before it turns debugging on or signs everyone out, and works on afterwards', async () => {
    expect(
      (await t.agent.call('config.set', { type: 'debug', payload: { debugEnabled: true } })).allowed,
    ).toBe('pending');
    expect((await t.agent.call('config.set', { type: 'sessionCookieSalt' })).irreversible).toContain(
      'Undo cannot',
    );
    expect(stored().AM_SESSION_COOKIE_SALT).toBeUndefined();
    await t.agent.confirm('config.set', { type: 'sessionCookieSalt' });
    expect(stored().AM_SESSION_COOKIE_SALT).toBeTruthy();
    expect((await settings()).debug.debugEnabled).toBe(false);
  });

  it.skipIf(target.store === 'folder')('reports success when the reply is lost', async () => {
    t.site.proxy.inject(
      'config/update',
      async ({ forward, response }) => (await forward(), response.destroy()),
    );
    expect((await set('cache', { cacheLifetime: 600 })).ok).toBe(true);
    expect(stored().AM_CACHE_LIFETIME).toBe(600);
  });

  describe.skipIf(!target.install)('with Automad behind it', () => {
    it('refuses a setting that the environment fixes', async () => {
      writeFiles(t.site.root, { '.env': 'AM_CACHE_LIFETIME=77\r\nAM_MAIL_SMTP_PASSWORD=hunter2\r\n' });
      const reply = await t.agent.call('config.get');
      expect(reply).toMatchObject({
        envKeys: expect.arrayContaining(['AM_CACHE_LIFETIME']),
        settings: { cache: { cacheLifetime: 77 } },
      });
      expect(JSON.stringify(reply)).not.toContain('hunter2');
      expect((await t.agent.fail('config.set', { type: 'cache', payload: { cacheLifetime: 5 } })).code).toBe(
        'FORBIDDEN',
      );
    });

    it('sets the language of the dashboard by name', async () => {
      await set('translation', { translation: 'German' });
      expect(stored().AM_FILE_UI_TRANSLATION).toBe('/lib/vendor/automad/language-packs/lang/german.json');
    });

    it.skipIf(target.install?.version.endsWith('.27'))(
      'stores text that PHP would otherwise interpret',
      async () => {
        const text = 'Say "$price" and {$x}\nJSON;\nC:\\new';
        await set('feed', { feedEnabled: false });
        await set('aiInstructions', { aiAssitanceInstructions: text });
        expect(stored().AM_AI_ASSISTANCE_INSTRUCTIONS).toBe(text);
        expect([(await t.site.visit('/')).status, (await t.site.visit('/feed')).status]).toEqual([200, 404]);
      },
    );

    it('shows an edit made on disk once the cache is cleared', async () => {
      await t.site.visit('/about');
      writeFiles(t.site.root, { 'pages/about/data': pageFile('about', 'Edited By Hand') });
      await t.agent.call('config.cache_clear');
      expect((await t.site.visit('/about')).html).toContain('Edited By Hand');
      expect(readFileSync(join(t.site.root, 'pages/about/data'), 'utf8')).toBe(
        pageFile('about', 'Edited By Hand'),
      );
    });
  });
});
