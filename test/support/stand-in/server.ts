import { randomBytes } from 'node:crypto';
import { buffer } from 'node:stream/consumers';
import { TOTP } from 'otpauth';
import { PASSWORD, USER } from '../account.js';
import { listen } from '../loopback.js';
import { configRoutes } from './config-routes.js';
import { Disk } from './disk.js';
import { fileRoutes } from './file-routes.js';
import { pageRoutes, RESERVED } from './page-routes.js';

export interface StandInOptions {
  /** From 57 every route wants a POST with a token; from 58 bodies are JSON; from 60 there are new settings, and /mcp. */
  beta?: number;
  /** Such as "/sub" or "/index.php": the only place where the site answers. */
  prefix?: string;
  dashboard?: string;
  totpSecret?: string;
}

const token = () => randomBytes(16).toString('hex');

/** A small imitation of Automad's API over a site folder. Real Automad is the authority wherever they differ. */
export async function serveStandIn(
  root: string,
  { beta = 44, prefix = '', dashboard = '/dashboard', totpSecret }: StandInOptions = {},
) {
  const disk = new Disk(root, beta);
  const sessions = new Map<string, { csrf: string; stage: 'anonymous' | 'totp' | 'in' }>();
  const locks = new Map<string, string>();
  const state = { failedLogins: 0, maintenance: false, outbox: [] as string[] };
  const routes = { ...pageRoutes, ...fileRoutes, ...configRoutes(state.outbox) };

  async function bodyOf(request: any, query: URLSearchParams) {
    if (request.method === 'GET') return Object.fromEntries(query);
    const posted = new Response(await buffer(request), {
      headers: { 'content-type': request.headers['content-type'] },
    });
    if (request.headers['content-type'].startsWith('application/json'))
      return beta >= 58 ? posted.json() : {};
    const { __json__, ...form } = Object.fromEntries(await posted.formData()) as any;
    // Uploads reach the routes as a name and bytes.
    if (form.file) form.file = { name: form.file.name, bytes: Buffer.from(await form.file.arrayBuffer()) };
    return { ...form, ...(beta < 58 && JSON.parse(__json__ ?? '{}')) };
  }

  function answer(route: string, method: string, body: any, session: any) {
    const isPublic = route.startsWith('public/');
    const open =
      isPublic ||
      ['session/login', 'app/bootstrap'].includes(route) ||
      (route === 'session/verify-totp' && session.stage === 'totp');
    if (state.maintenance) return { code: 403 };
    if (!open && session.stage !== 'in') return { data: { message: 'No session' } };
    if (beta >= 57 && !isPublic && method !== 'POST') return { code: 405, error: 'Method not allowed' };
    if (method === 'POST' && (beta >= 57 || route !== 'session/login') && body.__csrf__ !== session.csrf)
      return { code: 403, error: 'CSRF token mismatch' };
    const holder = locks.get(body.lockHandle);
    if (body.instanceId && holder !== undefined && holder !== body.instanceId)
      return { code: beta >= 57 ? 409 : 403, reloadDialog: 'This page is being edited elsewhere.' };
    if (route === 'edit-lock/set') return (locks.set(body.setLockHandle, body.setInstanceId), {});
    if (route === 'app/bootstrap')
      return {
        data: {
          version: `2.0.0-beta.${beta}`,
          dashboard: prefix + dashboard,
          reservedFields: [...RESERVED, ...(beta >= 48 ? ['openGraphTitle'] : [])],
          envKeys: [],
        },
      };
    if (!route.startsWith('session/'))
      return routes[route]?.(body, disk, session.stage === 'in') ?? { code: 404, error: 'Invalid API route' };
    if (state.failedLogins >= 5) return { code: 429, error: 'Too many attempts' };
    const login = route === 'session/login';
    const right = login
      ? body['name-or-email'] === USER && body.password === PASSWORD
      : new TOTP({ secret: totpSecret }).validate({ token: body.code }) !== null;
    if (!right) return (state.failedLogins++, { error: 'Invalid username or password!' });
    Object.assign(session, { csrf: token(), stage: login && totpSecret ? 'totp' : 'in' });
    return { reload: true };
  }

  const server = await listen(async (request, response) => {
    const { pathname, searchParams } = new URL(request.url!, 'http://127.0.0.1');
    const path = pathname.startsWith(`${prefix}/`) ? pathname.slice(prefix.length) : '';
    let id = /Automad-1=(\w+)/.exec(request.headers.cookie ?? '')?.[1] ?? '';
    if (!sessions.has(id)) {
      sessions.set((id = token()), { csrf: token(), stage: 'anonymous' });
      response.setHeader('set-cookie', `Automad-1=${id}; path=/; HttpOnly`);
    }
    const session = sessions.get(id)!;
    if (path.startsWith(`${dashboard}/`)) {
      const page = { anonymous: 'login', totp: beta >= 60 ? 'verify-totp' : 'verifytotp', in: 'home' }[
        session.stage
      ];
      if (path !== `${dashboard}/${page}`)
        return response.writeHead(301, { location: `${prefix}${dashboard}/${page}` }).end();
      return response.end(`<html><meta name="csrf" content="${session.csrf}"></html>`);
    }
    if (!path.startsWith('/_api/')) return response.writeHead(404).end('<h1>Not Found</h1>');
    const body = await bodyOf(request, searchParams);
    let envelope: any;
    try {
      envelope = { code: 200, ...answer(path.slice('/_api/'.length), request.method!, body, session) };
    } catch (error: any) {
      envelope = { code: 500, exception: { message: error.message, trace: 'a stack trace' } };
    }
    return response
      .writeHead(envelope.code, { 'content-type': 'application/json' })
      .end(JSON.stringify(envelope));
  });
  const url = server.url + prefix.replace('/index.php', '');
  return {
    url,
    state,
    env: { AUTOMAD_URL: url, AUTOMAD_USER: USER, AUTOMAD_PASS: PASSWORD },
    expireSessions: () => sessions.clear(),
    close: server.close,
  };
}
