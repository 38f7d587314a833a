import { timingSafeEqual } from 'node:crypto';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { hostHeaderValidation, originValidation } from '@modelcontextprotocol/node';
import { sha256 } from '../common/hash.js';

/** Who may connect. */
export interface HttpAccess {
  /** One for each person. */
  tokens: string[];
  /** The names that the Host and Origin headers may hold. */
  allowedHosts: string[];
}

/** The position of the request's token among all tokens. Undefined when the request has been refused. */
type Gate = (request: IncomingMessage, response: ServerResponse) => number | undefined;

function errorBody(message: string, code: number = -32000): string {
  return JSON.stringify({ jsonrpc: '2.0', error: { code, message }, id: null });
}

export function errorResponse(status: number, message: string, code?: number): Response {
  return new Response(errorBody(message, code), { status, headers: { 'content-type': 'application/json' } });
}

/** Digests have one length, so comparing them tells nothing about a token's. */
function digest(token: string): Buffer {
  return Buffer.from(sha256(token));
}

/** A name for a token's holder that survives restarts and a new order of the tokens, and gives no token away. */
export function callerOf(token: string): string {
  return `token-${sha256(`caller ${token}`).slice(0, 8)}`;
}

/** Looks at headers alone, so a stranger's body is never read. */
export function gateFor({ tokens, allowedHosts }: HttpAccess): Gate {
  const guards = [hostHeaderValidation(allowedHosts), originValidation(allowedHosts)];
  const digests = tokens.map(digest);
  return (request, response) => {
    if (!guards.every((passes) => passes(request, response))) return undefined;
    const given = digest(/^Bearer +(\S+)$/i.exec(request.headers.authorization ?? '')?.[1] ?? '');
    const person = digests.map((known) => timingSafeEqual(known, given)).indexOf(true);
    if (person >= 0) return person;
    response
      .writeHead(401, { 'content-type': 'application/json', 'www-authenticate': 'Bearer realm="sitewright"' })
      .end(errorBody('Send "Authorization: Bearer TOKEN" with a token from SITEWRIGHT_HTTP_TOKEN.'));
    return undefined;
  };
}
