import * as z from 'zod';
import type { TaskPlan } from '../../../changes/plan.js';
import { ToolError } from '../../../common/errors.js';
import {
  CREDENTIALS,
  type Credentials,
  type Settings,
  type SettingValue,
  type SiteConfig,
} from '../../backend/config.js';
import type { Fields } from '../../model/document.js';
import { lacks } from '../../model/releases.js';
import { readSiteConfig } from '../../steps/config-step.js';
import type { AutomadSite } from '../../steps/site.js';

/** Automad puts these into an address as they are. */
const ADDRESS = z.string().trim().regex(z.regexes.html5Email);
const HOST = /^([\w.-]*|\[[\da-f:]+\])$/i;

export const MAIL_SCHEMAS: Record<string, [z.ZodType<SettingValue>, expected: string]> = {
  transport: [z.enum(['smtp', 'sendmail']), 'smtp or sendmail'],
  from: [z.union([z.literal(''), ADDRESS]), 'a bare e-mail address, or "" for the default'],
  smtpServer: [z.string().trim().regex(HOST), 'a host name, without a scheme or a port'],
  smtpPort: [
    z.union([z.number(), z.string().transform(Number)]).pipe(z.int().min(1).max(65_535)),
    'a port from 1 to 65535',
  ],
};

/** No message here may repeat a value. */
export function sentCredentials(payload: Fields): Credentials {
  const sent: Credentials = {};
  for (const name of Object.keys(CREDENTIALS)) {
    const value = payload[name] ?? undefined;
    if (value === undefined) continue;
    if (typeof value !== 'string') throw new ToolError('VALIDATION', `${name} must be a string.`);
    sent[name] = value;
  }
  if (sent['smtpPassword'] === '') {
    throw new ToolError(
      'VALIDATION',
      'Automad takes an empty smtpPassword as "keep it". Leave it out; to send without a login, set smtpUsername to "".',
    );
  }
  return sent;
}

/** Such as `smtpPasswordIsSet`, which is all that a reply says about a credential. */
export function credentialFlags(stored: string[], sent: Credentials = {}): Settings {
  return Object.fromEntries(
    Object.keys(CREDENTIALS).map((name) => [
      `${name}IsSet`,
      name in sent ? sent[name] !== '' : stored.includes(name),
    ]),
  );
}

/** Older releases would save such a value and then use another, which no read could show for a credential. */
export function refuseGarbled(values: Settings, version: string | undefined): void {
  for (const [name, value] of Object.entries(values)) {
    const signs =
      (lacks(version, 'literalConfig') && /\\|\$[a-z_{]|\{\$/i.test(String(value)) && '$ or \\') ||
      (lacks(version, 'encodedMailLogin') &&
        name in CREDENTIALS &&
        /[/?#]|%[\da-f]{2}/i.test(String(value)) &&
        '/, ?, # or %');
    if (signs)
      throw new ToolError(
        'UNSUPPORTED',
        `Automad ${version} garbles a ${name} with ${signs} in it. Choose another, or update Automad.`,
      );
  }
}

/** With that, every contact form would answer 500. */
export function refuseSmtpWithoutServer({ transport, smtpServer }: Settings): void {
  if (transport === 'smtp' && !smtpServer)
    throw new ToolError('VALIDATION', 'The transport smtp needs a smtpServer. Set one, with type "mail".');
}

export function refuseUnreadable({ unreadable }: SiteConfig, group: string): void {
  const reason = unreadable?.[group];
  if (reason) throw new ToolError('UNSUPPORTED', reason);
}

export interface MailTestReply {
  ok: true;
  to: string;
  note: string;
}

export async function planMailTest(
  args: { to?: string },
  site: AutomadSite,
): Promise<TaskPlan<MailTestReply>> {
  const wanted = args.to === undefined ? undefined : ADDRESS.safeParse(args.to).data;
  if (args.to !== undefined && !wanted)
    throw new ToolError('VALIDATION', 'to must be one bare e-mail address.');
  const config = await readSiteConfig(site);
  refuseUnreadable(config, 'mail');
  refuseSmtpWithoutServer(config.settings);
  const { transport, smtpServer, smtpPort, from } = config.settings;
  const route = transport === 'sendmail' ? 'sendmail' : `${String(smtpServer)}:${String(smtpPort)}`;
  const mail = await site.backend.config.testMail(wanted);
  const { to, caveat } = mail;
  return {
    summary: `Send a test mail to ${to}`,
    target: 'mail',
    confirm: 'This sends a real e-mail.',
    caution: caveat,
    irreversible: 'A mail that has been sent cannot be taken back.',
    diff: `One mail from ${String(from) || 'the default sender'} to ${to}, through ${route}\n`,
    async task(call) {
      await mail.send(call);
      const note = [`${route} accepted the mail. Only the inbox shows whether it arrives.`, caveat];
      return { ok: true, to, note: note.filter(Boolean).join(' ') };
    },
  };
}
