import { ToolError, UnreachableError } from '../../../common/errors.js';
import { followRedirects } from '../../../common/http.js';
import { keepSecret } from '../../../common/secrets.js';
import { textOf } from '../../model/document.js';
import { siteRootOf } from '../../model/page-urls.js';
import { takesJsonBodies } from '../../model/releases.js';
import type { LiveSource } from '../../model/settings.js';
import { checkEnvelope, dataOf, type Envelope, notAutomad, parseEnvelope } from './envelope.js';
import type { HttpClient } from './http-client.js';
import type { RejectedLogin } from './rejected-login.js';

/** How to talk to one site, as the site itself reports it. */
export interface Endpoint {
  /** The URL that `/_api` follows. */
  base: string;
  dashboard: string;
  /** Whether every route wants a POST with a token, the login included. */
  strict: boolean;
  /** Automad's bootstrap data. A strict site gives it only to a caller with a token. */
  about?: Record<string, unknown>;
}

export interface SignedIn extends Endpoint {
  about: Record<string, unknown>;
  csrf: string;
  version: string;
  /** Otherwise JSON travels in a form field. */
  jsonBodies: boolean;
}

export class SignIn {
  private endpoint?: Endpoint;

  constructor(
    private readonly source: LiveSource,
    private readonly http: HttpClient,
    private readonly rejected: RejectedLogin,
  ) {}

  async run(): Promise<SignedIn> {
    this.rejected.throwIfRejected();
    const endpoint = (this.endpoint ??= await this.discover());
    this.http.forgetCookies();
    const anonymous = endpoint.strict ? await this.dashboardPage(endpoint, 'login') : undefined;
    await this.logIn(endpoint, anonymous?.csrf ?? '');

    // Logging in replaces the token.
    let page = await this.dashboardPage(endpoint, 'home');
    if (/verify-?totp$/.test(page.url)) {
      await this.verifyTotp(endpoint, page.csrf);
      page = await this.dashboardPage(endpoint, 'home');
    }
    if (page.url.endsWith('/login')) {
      throw new UnreachableError(
        'AUTH',
        'The site accepted the password but keeps no session. Check its PHP session storage, and https in AUTOMAD_URL.',
      );
    }
    const about =
      endpoint.about ?? dataOf(await this.post(endpoint, 'app/bootstrap', { __csrf__: page.csrf }));
    const version = textOf(about['version']);
    return {
      ...endpoint,
      about,
      csrf: page.csrf,
      version,
      jsonBodies: takesJsonBodies(version, endpoint.strict),
    };
  }

  /** Finds the API, with or without URL rewriting. */
  private async discover(): Promise<Endpoint> {
    const { url } = this.source;
    let failure: ToolError | undefined;
    for (const base of url.endsWith('/index.php') ? [url] : [url, `${url}/index.php`]) {
      const reply = await this.http.send({ url: `${base}/_api/app/bootstrap`, anonymous: true });
      const envelope = parseEnvelope(reply);
      if (!envelope && (reply.location || [401, 403].includes(reply.status)))
        throw notAutomad('app/bootstrap', reply, false);
      if (!envelope && reply.status >= 500) failure ??= notAutomad('app/bootstrap', reply, false);
      if (!envelope) continue;
      if (envelope.code === 405)
        return { base, strict: true, dashboard: base + (this.source.dashboard ?? '/dashboard') };
      checkEnvelope('app/bootstrap', envelope, false);
      const about = dataOf(envelope);
      // The reported path begins with the subfolder, and has "/index.php" only if Automad thinks it must.
      const folder = siteRootOf(new URL(url).pathname);
      const dashboard = textOf(about['dashboard']).replace(folder, '').replace('/index.php', '');
      return { base, strict: false, about, dashboard: base + dashboard };
    }
    if (failure) throw failure;
    throw new UnreachableError(
      'NOT_FOUND',
      `No Automad v2 API answers at ${url}. Set AUTOMAD_URL to the site's home page, with its dashboard enabled.`,
    );
  }

  private async logIn(endpoint: Endpoint, csrf: string): Promise<void> {
    const { user, password } = this.source;
    const envelope = await this.post(endpoint, 'session/login', {
      'name-or-email': user,
      password,
      __csrf__: csrf,
    });
    if (envelope.code === 429) {
      throw new UnreachableError(
        'RATE_LIMITED',
        `Automad has locked ${user} after five failed logins. Wait 15 minutes.`,
      );
    }
    if (envelope.code === 200 && envelope.error) {
      throw this.rejected.remember('Automad rejected the login. Correct AUTOMAD_USER or AUTOMAD_PASS.');
    }
    checkEnvelope('session/login', envelope, false);
  }

  private async verifyTotp(endpoint: Endpoint, csrf: string): Promise<void> {
    const secret = this.source.totpSecret;
    if (!secret)
      throw new UnreachableError(
        'AUTH',
        'This account uses two-factor sign-in. Set AUTOMAD_TOTP_SECRET to its base32 key.',
      );
    const { TOTP } = await import('otpauth');
    const envelope = await this.post(endpoint, 'session/verify-totp', {
      code: new TOTP({ secret }).generate(),
      __csrf__: csrf,
    });
    if (!envelope.reload) {
      throw this.rejected.remember(
        "Automad rejected the two-factor code. Check AUTOMAD_TOTP_SECRET and this machine's clock.",
      );
    }
  }

  /** Plain form fields are the one encoding that every version reads. Never resent: each try counts. */
  private async post({ base }: Endpoint, route: string, fields: Record<string, string>): Promise<Envelope> {
    const request = { url: `${base}/_api/${route}`, body: new URLSearchParams(fields), writes: true };
    const reply = await this.http.send(request).catch((error: unknown) => {
      throw error instanceof ToolError
        ? new UnreachableError(error.code, `Signing in failed: ${error.message}`)
        : error;
    });
    const envelope = parseEnvelope(reply) ?? (reply.status === 429 ? { code: 429 } : undefined);
    if (!envelope) throw notAutomad(route, reply, false);
    return envelope;
  }

  private async dashboardPage({ dashboard }: Endpoint, name: string): Promise<{ url: string; csrf: string }> {
    const reply = await followRedirects(
      new URL(`${dashboard}/${name}`),
      (url) => this.http.send({ url: url.href }),
      // Behind a proxy, Automad may name another scheme or host; the cookie goes to the configured one only.
      ({ url, location }) => (location ? new URL(url.origin + new URL(location).pathname) : undefined),
    );
    const csrf = /<meta name="csrf" content="([^"]+)"/.exec(reply.text)?.[1];
    if (!csrf) {
      throw new UnreachableError(
        'NOT_FOUND',
        `No Automad dashboard at ${dashboard}. If it was renamed, set AUTOMAD_DASHBOARD to its path.`,
      );
    }
    keepSecret(csrf);
    return { url: reply.url.href, csrf };
  }
}
