import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, beforeEach, describe, expect, it } from 'vitest';
import { lacks } from '../../src/automad/model/releases.js';
import { writeFiles } from '../support/scratch.js';
import { everyRelease, useSite } from '../support/sites.js';
import { listenForMail } from '../support/smtp.js';
import { configSource, readConfig } from '../support/stand-in/config-files.js';

const LOGIN = { smtpUsername: 'hunter-name', smtpPassword: "hunter'!word" };
const RECIPIENT = { to: 'editor@example.com' };

const textsIn = (folder: string) =>
  readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => readFileSync(join(entry.parentPath, entry.name), 'utf8'));

describe.each(everyRelease)('mail settings on $name', (target) => {
  const t = useSite(target);
  const stored = () => readConfig(t.site.root);
  const set = (payload: object) => t.agent.confirm('config.set', { type: 'mail', payload });
  let smtp: Awaited<ReturnType<typeof listenForMail>>;
  const server = () => ({ transport: 'smtp', smtpServer: '127.0.0.1', smtpPort: smtp.port });
  beforeEach(async () => {
    smtp = await listenForMail(LOGIN.smtpUsername, LOGIN.smtpPassword);
  });
  afterEach(() => smtp?.close());

  it('says first what undo cannot restore, and keeps the login out of replies and the journal', async () => {
    const args = { type: 'mail', payload: { ...server(), ...LOGIN } };
    const asked = await t.agent.call('config.set', args);
    expect(asked.irreversible).toContain('Undo cannot restore the former smtpUsername and smtpPassword');
    expect(stored().AM_MAIL_SMTP_PASSWORD).toBeUndefined();
    const done = await t.agent.call('config.set', { ...args, confirm_token: asked.confirmToken });
    expect(stored()).toMatchObject({ AM_MAIL_TRANSPORT: 'smtp', AM_MAIL_SMTP_PASSWORD: LOGIN.smtpPassword });
    const read = await t.agent.call('config.get');
    expect(read.settings.mail).toEqual({
      ...server(),
      from: '',
      smtpUsernameIsSet: true,
      smtpPasswordIsSet: true,
    });
    expect(done.mail).toEqual(read.settings.mail);

    const history = await t.agent.call('site.history');
    const undone = await t.agent.confirm('site.undo');
    expect(undone.irreversible).toContain('smtpPassword');
    expect(stored()).toMatchObject({
      AM_MAIL_TRANSPORT: 'sendmail',
      AM_MAIL_SMTP_PASSWORD: LOGIN.smtpPassword,
    });
    expect(JSON.stringify([asked, done, read, history, undone, textsIn(t.agent.stateDir)])).not.toContain(
      'hunter',
    );
  });

  it('keeps the rest of the group, and asks before the login goes to another server', async () => {
    const before = {
      AM_MAIL_TRANSPORT: 'smtp',
      AM_MAIL_SMTP_SERVER: '127.0.0.1',
      AM_MAIL_SMTP_PORT: smtp.port,
      AM_MAIL_SMTP_USERNAME: 'hunter-name',
      AM_MAIL_SMTP_PASSWORD: 'hunter-old',
    };
    writeFiles(t.site.root, { 'config/config.mail.php': configSource(before, 44) });
    await t.agent.call('config.set', { type: 'mail', payload: { from: 'shop@example.com' } });
    await set({ smtpPassword: 'hunter-new' });
    const after = { ...before, AM_MAIL_FROM: 'shop@example.com', AM_MAIL_SMTP_PASSWORD: 'hunter-new' };
    expect(stored()).toMatchObject(after);
    const moved = await t.agent.call('config.set', { type: 'mail', payload: { smtpServer: 'localhost' } });
    expect(moved.reason).toContain('stored login');
    expect((await t.agent.confirm('site.undo')).note).toContain('smtpPassword');
    expect(stored()).toMatchObject(after);
  });

  it('refuses what would break a contact form, without repeating a value', async () => {
    const refusals: [object, string][] = [
      [{ transport: 'smtp' }, 'needs a smtpServer'],
      [{ transport: 'pigeon' }, 'smtp or sendmail'],
      [{ smtpServer: 'smtp://hunter:hunter@127.0.0.1' }, 'a host name'],
      [{ smtpPort: 0 }, 'a port'],
      [{ from: 'Shop <shop@example.com>' }, 'bare e-mail address'],
      [{ smtpPassword: '' }, 'keep it'],
      [{ smtpPassword: ['hunter'] }, 'must be a string'],
      [{ password: 'hunter' }, 'smtpPassword'],
    ];
    for (const [payload, expected] of refusals) {
      const { message } = await t.agent.fail('config.set', { type: 'mail', payload });
      expect(message).toContain(expected);
      expect(message).not.toContain('hunter');
    }
    expect(stored().AM_MAIL_TRANSPORT).toBeUndefined();
  });

  it.skipIf(!target.standInBeta)('sets a password although the reply is lost, and tests once', async () => {
    t.site.proxy.inject(
      'mail-config/save',
      async ({ forward, response }) => (await forward(), response.destroy()),
    );
    expect((await set({ smtpPassword: 'hunter-new' })).ok).toBe(true);
    expect(stored().AM_MAIL_SMTP_PASSWORD).toBe('hunter-new');

    const elsewhere = await t.agent.fail('config.mail_test', { to: 'other@example.com' });
    expect(elsewhere.message).toContain('signed-in account');
    t.site.proxy.inject(
      'mail-config/test',
      async ({ forward, response }) => (await forward(), response.destroy()),
    );
    const { confirmToken } = await t.agent.call('config.mail_test');
    const lost = await t.agent.fail('config.mail_test', { confirm_token: confirmToken });
    expect(lost.message).toContain('may have been sent');
    expect(t.site.standIn!.state.outbox).toEqual([RECIPIENT.to]);
  });

  describe.skipIf(!target.install)('with Automad behind it', () => {
    it('stores a password that PHP could take for code exactly, or refuses it', async () => {
      const args = { type: 'mail', payload: { smtpPassword: 'hunter$word\\n/#' } };
      if (lacks(target.install!.version, 'literalConfig')) {
        expect((await t.agent.fail('config.set', args)).message).toContain('garbles');
        return;
      }
      await t.agent.confirm('config.set', args);
      await set({ from: 'shop@example.com' });
      expect(stored().AM_MAIL_SMTP_PASSWORD).toBe(args.payload.smtpPassword);
    });

    it('asks, and then sends one test mail', async () => {
      await set({ ...server(), ...LOGIN, from: 'shop@example.com' });
      const asked = await t.agent.call('config.mail_test', RECIPIENT);
      expect(asked).toMatchObject({
        allowed: 'pending',
        irreversible: expect.stringContaining('cannot be taken back'),
      });
      expect(smtp.mails).toEqual([]);
      await t.agent.call('config.mail_test', { ...RECIPIENT, confirm_token: asked.confirmToken });
      expect(smtp.mails).toMatchObject([{ from: 'shop@example.com', ...RECIPIENT }]);
    });

    it("makes a visitor's message arrive", async () => {
      await set({ ...server(), ...LOGIN, from: 'shop@example.com' });
      await t.agent.call('pages.update', {
        url: '/about',
        fields: { '+main': '::mail {"to":"desk@example.com"}' },
      });
      const [{ id }] = t.site.stored('/about').published['+main'].blocks;
      const body = new URLSearchParams({
        id,
        from: 'visitor@example.com',
        subject: 'Ferns',
        message: 'Any left?',
      });
      await (await fetch(`${t.site.automad!.url}/about`, { method: 'POST', body })).text();
      expect(smtp.mails).toMatchObject([
        { to: 'desk@example.com', text: expect.stringContaining('Any left?') },
      ]);
    });

    it('reports a refused login without it', async () => {
      await set({ ...server(), ...LOGIN, smtpPassword: 'hunter-wrong', from: 'shop@example.com' });
      const { confirmToken } = await t.agent.call('config.mail_test', RECIPIENT);
      const { message } = await t.agent.fail('config.mail_test', {
        ...RECIPIENT,
        confirm_token: confirmToken,
      });
      expect(message).toContain('refused the login');
      expect(message).not.toContain('hunter');
      expect(smtp.mails).toEqual([]);
    });
  });
});
