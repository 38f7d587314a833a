import { setTimeout as sleep } from 'node:timers/promises';
import { ToolError, UnreachableError, UncertainError } from '../../../common/errors.js';
import type { HttpBody } from '../../../common/http-body.js';
import {
  download,
  followRedirects,
  HttpError,
  type HttpOptions,
  type HttpResponse,
  isTooLarge,
  request,
} from '../../../common/http.js';
import { log } from '../../../common/log.js';
import { keepSecret } from '../../../common/secrets.js';
import type { LiveSource } from '../../model/settings.js';

const ATTEMPTS = 4;
const FIRST_BACKOFF_MS = 150;
const LONGEST_WAIT_MS = 10_000;
const CONNECT_MS = 10_000;
const VISIT_MS = 20_000;

export interface HttpRequest {
  url: string;
  /** Without one, the request is a GET. */
  body?: HttpBody;
  /** A write is never sent twice, unless the server says that it did not run. */
  writes?: boolean;
  /** Leaves the session's cookies out. */
  anonymous?: boolean;
  /** A page of the site may have a gate of its own, so its 401 is an answer. */
  isPage?: boolean;
}

function retryAfterMs(header: string | undefined): number | undefined {
  if (header === undefined) return undefined;
  const wait = /^\d+$/.test(header) ? Number(header) * 1000 : Date.parse(header) - Date.now();
  return Number.isNaN(wait) ? undefined : Math.max(0, wait);
}

/** Every request to one site, with its cookies, a timeout that covers the body, and retries where they are safe. */
export class HttpClient {
  private readonly cookies = new Map<string, string>();

  constructor(private readonly source: Pick<LiveSource, 'url' | 'timeoutMs' | 'authorization'>) {}

  async send(wanted: HttpRequest): Promise<HttpResponse> {
    for (let attempt = 1; ; attempt++) {
      const backoff = FIRST_BACKOFF_MS * 2 ** (attempt - 1);
      let reply: HttpResponse;
      try {
        reply = await this.sendOnce(wanted);
      } catch (error) {
        if (!(error instanceof HttpError)) throw error;
        const timedOut = error.reason === 'deadline';
        const problem = timedOut
          ? `gave no full reply within ${this.source.timeoutMs} ms`
          : `could not be reached (${error.message})`;
        const message = `${new URL(wanted.url).origin} ${problem}.`;
        if (wanted.writes && error.connected) throw new UncertainError(message);
        // A dropped connection may be a hiccup. A refused one, or a bad name or certificate, will stay so.
        const dropped = !timedOut && (error.connected || error.message === 'ECONNRESET');
        if (!dropped || attempt === ATTEMPTS)
          throw new UnreachableError('NETWORK', `${message} Check AUTOMAD_URL and that the site is up.`);
        await sleep(backoff);
        continue;
      }
      if (!wanted.isPage) this.refuseGated(reply);
      // Automad's own 429 is a locked account, which no wait of ours outlasts.
      const throttled = reply.status === 429 && !wanted.url.endsWith('/session/login');
      if (!throttled && ![502, 503, 504].includes(reply.status)) return reply;
      const wait = retryAfterMs(reply.headers['retry-after']) ?? backoff;
      const giveUp = attempt === ATTEMPTS || wait > LONGEST_WAIT_MS;
      if (throttled && giveUp) {
        throw new UnreachableError(
          'RATE_LIMITED',
          `The site limits requests. Try again in ${Math.ceil(wait / 1000)} s.`,
        );
      }
      if (!giveUp) await sleep(wait);
      if (!throttled && wanted.writes) throw new UncertainError(`The site answered ${reply.status}.`);
      if (giveUp)
        throw new UnreachableError(
          'NETWORK',
          `The site answered ${reply.status}. Try again when it is back up.`,
        );
    }
  }

  /** A visitor's request, which follows redirects as long as they stay on its origin. */
  async visit(start: URL, method: 'GET' | 'HEAD', signal: AbortSignal): Promise<HttpResponse> {
    const options = { method, signal, deadline: Date.now() + VISIT_MS };
    try {
      return await followRedirects(
        start,
        (url) => this.exchange(url, true, options),
        ({ location }) => {
          const next = location ? new URL(location) : undefined;
          return next?.origin === start.origin ? next : undefined;
        },
      );
    } catch (error) {
      if (!(error instanceof HttpError)) throw error;
      throw new ToolError(
        'NETWORK',
        `${start.href} gave no reply. Check that the site is up, and try again.`,
      );
    }
  }

  /** A file as a visitor gets it. False when the site does not serve it, or it is too large. */
  async download(url: URL, largestBytes: number, receive: (piece: Buffer) => void): Promise<boolean> {
    try {
      const options = { headers: this.credentials(url, true), largestBytes, idleMs: this.source.timeoutMs };
      return (await download(url, { ...options, receive })).status === 200;
    } catch (error) {
      if (isTooLarge(error)) return false;
      throw error;
    }
  }

  forgetCookies(): void {
    this.cookies.clear();
  }

  private refuseGated({ status, headers, url }: HttpResponse): void {
    if (status !== 401 || !/\bbasic\b/i.test(headers['www-authenticate'] ?? '')) return;
    throw new UnreachableError(
      'AUTH',
      this.source.authorization
        ? `The web server rejected the login in AUTOMAD_BASIC_AUTH at ${url.pathname}. Correct it.`
        : `The web server asks for a login of its own at ${url.pathname}. Set AUTOMAD_BASIC_AUTH to user:password.`,
    );
  }

  /** The headers that say who is asking. They go to the configured origin alone. */
  private credentials(url: URL, anonymous: boolean): Record<string, string> {
    if (url.origin !== new URL(this.source.url).origin) return {};
    const cookie = anonymous ? '' : [...this.cookies].map((pair) => pair.join('=')).join('; ');
    const { authorization } = this.source;
    return { ...(cookie && { cookie }), ...(authorization && { authorization }) };
  }

  private exchange(url: URL, anonymous: boolean, options: HttpOptions): Promise<HttpResponse> {
    // A site with several languages picks one by this header.
    const headers = { 'accept-language': '*', ...this.credentials(url, anonymous) };
    return request(url, { ...options, headers, compressed: true, connectMs: CONNECT_MS });
  }

  /** Follows no redirect, which could carry the password to another host. */
  private async sendOnce({ url, body, anonymous = false }: HttpRequest): Promise<HttpResponse> {
    const deadline = Date.now() + this.source.timeoutMs;
    const response = await this.exchange(new URL(url), anonymous, { body, deadline });
    if (!anonymous) response.headers['set-cookie']?.forEach((header) => this.keepCookie(header));
    log('debug', `${body ? 'POST' : 'GET'} ${response.url.pathname} ${response.status}`);
    return response;
  }

  private keepCookie(header: string): void {
    const [, name, value = ''] = /^([^=;]+)=([^;]*)/.exec(header) ?? [];
    if (name) this.cookies.set(name, value);
    if (value.length > 12) keepSecret(value);
  }
}
