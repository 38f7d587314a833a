import { setTimeout as sleep } from 'node:timers/promises';
import { errnoOf, messageOf, UnreachableError, UncertainError } from '../../../common/errors.js';
import { log } from '../../../common/log.js';
import { keepSecret } from '../../../common/secrets.js';

const ATTEMPTS = 4;
const FIRST_BACKOFF_MS = 150;
const LONGEST_WAIT_MS = 10_000;
/** The request never left this machine, or never reached a server. */
const NOT_SENT =
  /^(ECONNREFUSED|ENOTFOUND|EAI_AGAIN|EHOSTUNREACH|ENETUNREACH|UND_ERR_CONNECT_TIMEOUT)$|CERT|SSL|TLS/;

export interface HttpRequest {
  url: string;
  /** Without one, the request is a GET. */
  body?: URLSearchParams | FormData | Blob;
  /** A write is never sent twice, unless the server says that it did not run. */
  writes?: boolean;
  /** Leaves the session's cookies out. */
  anonymous?: boolean;
}

export interface HttpReply {
  status: number;
  text: string;
  location?: string;
  retryAfterMs?: number;
}

function retryAfterMs(header: string | null): number | undefined {
  if (header === null) return undefined;
  const wait = /^\d+$/.test(header) ? Number(header) * 1000 : Date.parse(header) - Date.now();
  return Number.isNaN(wait) ? undefined : Math.max(0, wait);
}

/** Requests to one site, with its cookies, a timeout that covers the body, and retries where they are safe. */
export class HttpClient {
  private readonly cookies = new Map<string, string>();

  constructor(private readonly timeoutMs: number) {}

  async send(request: HttpRequest): Promise<HttpReply> {
    for (let attempt = 1; ; attempt++) {
      const backoff = FIRST_BACKOFF_MS * 2 ** (attempt - 1);
      let reply: HttpReply;
      try {
        reply = await this.sendOnce(request);
      } catch (error) {
        const timedOut = error instanceof Error && error.name === 'TimeoutError';
        const cause = error instanceof Error ? (error.cause ?? error) : error;
        const notSent = NOT_SENT.test(errnoOf(cause) ?? '');
        const problem = timedOut
          ? `gave no full reply within ${this.timeoutMs} ms`
          : `could not be reached (${errnoOf(cause) ?? messageOf(cause)})`;
        const message = `${new URL(request.url).origin} ${problem}.`;
        if (request.writes && !notSent) throw new UncertainError(message);
        if (timedOut || notSent || attempt === ATTEMPTS)
          throw new UnreachableError('NETWORK', `${message} Check AUTOMAD_URL and that the site is up.`);
        await sleep(backoff);
        continue;
      }
      // Automad's own 429 is a locked account, which no wait of ours outlasts.
      const throttled = reply.status === 429 && !request.url.endsWith('/session/login');
      if (!throttled && ![502, 503, 504].includes(reply.status)) return reply;
      const wait = reply.retryAfterMs ?? backoff;
      const giveUp = attempt === ATTEMPTS || wait > LONGEST_WAIT_MS;
      if (throttled && giveUp) {
        throw new UnreachableError(
          'RATE_LIMITED',
          `The site limits requests. Try again in ${Math.ceil(wait / 1000)} s.`,
        );
      }
      if (!giveUp) await sleep(wait);
      if (!throttled && request.writes) throw new UncertainError(`The site answered ${reply.status}.`);
      if (giveUp)
        throw new UnreachableError(
          'NETWORK',
          `The site answered ${reply.status}. Try again when it is back up.`,
        );
    }
  }

  forgetCookies(): void {
    this.cookies.clear();
  }

  private async sendOnce({ url, body, anonymous }: HttpRequest): Promise<HttpReply> {
    const cookie = anonymous ? '' : [...this.cookies].map((pair) => pair.join('=')).join('; ');
    const response = await fetch(url, {
      method: body ? 'POST' : 'GET',
      body,
      headers: cookie ? { cookie } : {},
      // A redirect could carry the password to another host.
      redirect: 'manual',
      signal: AbortSignal.timeout(this.timeoutMs),
    });
    if (!anonymous) response.headers.getSetCookie().forEach((header) => this.keepCookie(header));
    const text = await response.text();
    log('debug', `${body ? 'POST' : 'GET'} ${new URL(url).pathname} ${response.status}`);
    const location = response.headers.get('location');
    return {
      status: response.status,
      text,
      location: location ? new URL(location, url).href : undefined,
      retryAfterMs: retryAfterMs(response.headers.get('retry-after')),
    };
  }

  private keepCookie(header: string): void {
    const [, name, value = ''] = /^([^=;]+)=([^;]*)/.exec(header) ?? [];
    if (name) this.cookies.set(name, value);
    if (value.length > 12) keepSecret(value);
  }
}
