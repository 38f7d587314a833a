import type { Call } from '../../common/call.js';
import { ToolError } from '../../common/errors.js';

/** A test mail that is ready to go. */
export interface TestMail {
  to: string;
  /** What a person should know about where it is sent from. */
  caveat?: string;
  /** Resolves once the mail server has accepted it. */
  send(call: Call): Promise<void>;
}

/** The mailer's complaints quote the credentials, and so may a server's answer to a login. */
export function mailNotSent(complaint: string, username: string): ToolError {
  const reason = /authenticat/i.test(complaint)
    ? 'The SMTP server refused the login, or wants one. Check smtpUsername and smtpPassword.'
    : /\bDSN\b|smtp:\/\//i.test(complaint)
      ? 'Automad could not make an address of the SMTP settings. Check smtpServer; older releases also fail on signs such as / # ? in the credentials.'
      : username
        ? complaint.replaceAll(username, '[redacted]')
        : complaint;
  return new ToolError('NETWORK', `The test mail was not sent. ${reason}`);
}
