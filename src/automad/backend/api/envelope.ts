import { ToolError, UncertainError, UnreachableError } from '../../../common/errors.js';
import type { HttpReply } from '../../../common/http.js';
import { isRecord } from '../../../common/records.js';

/** Every reply of Automad's API. */
export interface Envelope {
  code: number;
  data?: unknown;
  error?: string;
  success?: string;
  redirect?: string;
  reload?: boolean;
  reloadDialog?: string;
  exception?: { message?: string };
}

/** The request named an edit lock that someone else holds, so Automad did not run it. */
export class LockRefusal extends ToolError {}

/** Undefined when the reply is not Automad's. PHP may print a warning ahead of the JSON. */
export function parseEnvelope({ text }: HttpReply): Envelope | undefined {
  try {
    const json: unknown = JSON.parse(text.startsWith('{') ? text : text.slice(text.indexOf('{"code":')));
    return isRecord(json) && typeof json['code'] === 'number' ? (json as unknown as Envelope) : undefined;
  } catch {
    return undefined;
  }
}

export function dataOf({ data }: Envelope): Record<string, unknown> {
  return isRecord(data) ? data : {};
}

export function isSignedOut(envelope: Envelope): boolean {
  return dataOf(envelope)['message'] === 'No session' || envelope.error === 'CSRF token mismatch';
}

function plain(html: string): string {
  return html
    .replace(/<[^<>]*>/g, ' ')
    .replace(/\s+/g, ' ')
    .trim()
    .slice(0, 300);
}

/** The error for a reply that does not show what happened. */
export function unreadable(message: string, writes: boolean | undefined): ToolError {
  return writes ? new UncertainError(message) : new UnreachableError('NETWORK', message);
}

export function notAutomad(route: string, reply: HttpReply, writes: boolean | undefined): ToolError {
  if (reply.location) {
    const target = reply.location.replace(/\/_api\/.*/, '');
    return new ToolError(
      'NETWORK',
      `The site redirects its API to ${target}. If that is the site, set AUTOMAD_URL to it.`,
    );
  }
  if (reply.status === 413)
    return new ToolError('VALIDATION', 'The web server refused the request as too large.');
  if ([401, 403].includes(reply.status)) {
    return new UnreachableError(
      'FORBIDDEN',
      `Something in front of Automad refused ${route} with HTTP ${reply.status}. Let it pass /_api.`,
    );
  }
  return unreadable(
    `${route} answered HTTP ${reply.status} with something other than Automad's JSON.`,
    writes,
  );
}

/** Throws unless the envelope reports success. A bare 404, for a page that does not exist, passes. */
export function checkEnvelope(route: string, envelope: Envelope, writes: boolean | undefined): void {
  const { code, error, exception, reloadDialog } = envelope;
  if (exception || code >= 500) {
    throw unreadable(
      `Automad failed on ${route}: ${plain(exception?.message ?? error ?? `HTTP ${code}`)}.`,
      writes,
    );
  }
  if (reloadDialog)
    throw new LockRefusal(
      'CONFLICT',
      'Someone is editing this in the dashboard. Try again when they are done.',
    );
  if (code === 403 && !error)
    throw new UnreachableError('FORBIDDEN', 'The site is in maintenance mode. Try again when it has ended.');
  if (code === 404 && error)
    throw new ToolError('UNSUPPORTED', `This Automad version has no ${route} route.`);
  if (error)
    throw new ToolError(
      code === 403 ? 'FORBIDDEN' : 'VALIDATION',
      `Automad refused ${route}: ${plain(error)}`,
    );
  if (code >= 400 && code !== 404)
    throw new ToolError('VALIDATION', `Automad refused ${route} with HTTP ${code}.`);
}
