import { once } from 'node:events';
import {
  createServer as createHttpServer,
  type IncomingMessage,
  type RequestListener,
  type ServerResponse,
} from 'node:http';
import type { AddressInfo } from 'node:net';
import { toNodeHandler } from '@modelcontextprotocol/node';
import { createMcpHandler, isLegacyRequest, ProtocolErrorCode } from '@modelcontextprotocol/server';
import { messageOf, ToolError } from '../common/errors.js';
import { log } from '../common/log.js';
import { callerOf, errorResponse, gateFor, type HttpAccess } from './http-access.js';
import { Sessions } from './http-sessions.js';
import { LARGEST_MESSAGE_BYTES, TOO_LARGE } from './message-limit.js';
import type { ServedSite } from './served-site.js';
import { createServer } from './server.js';

const PATH = '/mcp';

export interface HttpSettings extends HttpAccess {
  host: string;
  /** 0 picks a free one. */
  port: number;
}

interface Endpoint {
  listener: RequestListener;
  close(): Promise<unknown>;
}

/** The SDK would hang up as well, and a client that is still sending would get a broken pipe and no reason. */
async function refuseTooLarge(request: IncomingMessage, response: ServerResponse): Promise<void> {
  request.resume();
  response
    .writeHead(413, { 'content-type': 'application/json' })
    .end(await errorResponse(413, TOO_LARGE).text());
}

/** Each token has an endpoint of its own, so nobody can reach or crowd out another person's sessions. */
function endpointFor(site: ServedSite, caller: string): Endpoint {
  const onerror = (error: Error): void => log('debug', error.message);
  const sessions = new Sessions(site, caller);
  const sessionless = createMcpHandler(() => createServer(site, caller), {
    legacy: 'reject',
    onerror,
  });

  async function fetch(request: Request): Promise<Response> {
    if (new URL(request.url).pathname.replace(/\/$/, '') !== PATH) {
      return errorResponse(404, `MCP is served at ${PATH}.`);
    }
    // A GET would open a stream for messages that belong to no call, and we send none.
    if (request.method !== 'POST' && request.method !== 'DELETE') {
      return new Response(null, { status: 405, headers: { allow: 'POST, DELETE' } });
    }
    let parsedBody: unknown;
    try {
      if (request.method === 'POST') parsedBody = await request.json();
    } catch {
      return errorResponse(400, 'The body is not valid JSON.', ProtocolErrorCode.ParseError);
    }
    return (await isLegacyRequest(request, parsedBody))
      ? sessions.handle(request, parsedBody)
      : sessionless.fetch(request, { parsedBody });
  }

  const handler = toNodeHandler({ fetch }, { maxRequestBodySize: LARGEST_MESSAGE_BYTES, onerror });
  return {
    listener(request, response) {
      const isTooLarge = Number(request.headers['content-length']) > LARGEST_MESSAGE_BYTES;
      void (isTooLarge ? refuseTooLarge(request, response) : handler(request, response));
    },
    close: () => Promise.all([sessions.close(), sessionless.close()]),
  };
}

/** Serves Streamable HTTP until `stop` is aborted. */
export async function serveOnHttp(
  site: ServedSite,
  settings: HttpSettings,
  stop: AbortSignal,
): Promise<void> {
  const stopped = once(stop, 'abort');
  const gate = gateFor(settings);
  const callers = settings.tokens.map(callerOf);
  const endpoints = callers.map((caller) => endpointFor(site, caller));
  const server = createHttpServer((request, response) => {
    const person = gate(request, response);
    if (person !== undefined) endpoints[person]?.listener(request, response);
  });
  await once(server.listen(settings.port, settings.host), 'listening').catch((error: unknown) => {
    throw new ToolError('NETWORK', `Cannot serve HTTP (${messageOf(error)}). Change --http or --host.`);
  });
  const { address, family, port } = server.address() as AddressInfo;
  log('info', `Serving MCP at http://${family === 'IPv6' ? `[${address}]` : address}:${port}${PATH}`);

  log('info', `History names the tokens, in their order: ${callers.join(', ')}`);

  await stopped;
  server.close();
  await Promise.all(endpoints.map((endpoint) => endpoint.close()));
  server.closeAllConnections();
}
