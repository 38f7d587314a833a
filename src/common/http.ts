import {
  type ClientRequest,
  type IncomingHttpHeaders,
  type IncomingMessage,
  request as httpRequest,
} from 'node:http';
import { request as httpsRequest } from 'node:https';
import type { LookupFunction } from 'node:net';
import { pipeline, type Readable, type Transform } from 'node:stream';
import { constants, createBrotliDecompress, createUnzip } from 'node:zlib';
import { errnoOf, messageOf, ToolError } from './errors.js';
import { encodeBody, type HttpBody } from './http-body.js';
import { VERSION } from './package.js';

export const MOST_REDIRECTS = 5;

/** These flush modes accept the empty body of a reply to HEAD, which still names an encoding. */
const DECOMPRESSORS = new Map<string, () => Transform>([
  ['gzip', () => createUnzip({ finishFlush: constants.Z_SYNC_FLUSH })],
  ['br', () => createBrotliDecompress({ finishFlush: constants.BROTLI_OPERATION_FLUSH })],
]);

export interface HttpOptions {
  /** By default POST with a body, and GET without. */
  method?: 'GET' | 'HEAD' | 'POST';
  headers?: Record<string, string>;
  body?: HttpBody;
  signal?: AbortSignal;
  /** The time, as of `Date.now()`, by which the whole reply must be there. Several requests can share one. */
  deadline?: number;
  /** The longest wait for a connection. */
  connectMs?: number;
  /** The longest silence of the server. */
  idleMs?: number;
  largestBytes?: number;
  /** Asks for a compressed reply, and unpacks it. */
  compressed?: boolean;
  /** Where this is false, the body is not waited for and counts as empty. */
  wantsBody?: (status: number) => boolean;
  /** Takes the body piece by piece, in place of the reply's `bytes`. */
  receive?: (piece: Buffer) => void;
  /** Neither takes a kept connection nor leaves one. */
  ownConnection?: boolean;
  /** Implies `ownConnection`, because a kept connection would skip the lookup. */
  lookup?: LookupFunction;
}

/** What is read of a page or an API route. */
export interface HttpReply {
  status: number;
  text: string;
  location?: string;
}

/** A reply as it arrived. Its `location` is a full URL. */
export interface HttpResponse extends HttpReply {
  url: URL;
  headers: IncomingHttpHeaders;
  bytes: Buffer;
}

/** A request that got no full reply. The message is a few words, for the caller's own sentence. */
export class HttpError extends Error {
  constructor(
    readonly reason: 'deadline' | 'silence' | 'size' | 'connection',
    message: string,
    /** False when there never was a connection, so the server cannot have acted. */
    readonly connected: boolean = true,
  ) {
    super(message);
  }
}

function onConnected(outgoing: ClientRequest, url: URL, listener: () => void): void {
  outgoing.once('socket', (socket) => {
    if (outgoing.reusedSocket) listener();
    else socket.once(url.protocol === 'https:' ? 'secureConnect' : 'connect', listener);
  });
}

async function bodyOf(incoming: IncomingMessage, options: HttpOptions): Promise<Buffer> {
  const { largestBytes = Infinity, compressed, wantsBody, receive } = options;
  if (wantsBody?.(incoming.statusCode!) === false) {
    incoming.destroy();
    return Buffer.alloc(0);
  }
  const refuseExcess = (size: number): void => {
    if (size > largestBytes) throw new HttpError('size', `more than ${largestBytes} bytes`);
  };
  refuseExcess(Number(incoming.headers['content-length']));
  const decompressor = compressed && DECOMPRESSORS.get(incoming.headers['content-encoding'] ?? '');
  // A failure of either stream shows in the loop below.
  const body: Readable = decompressor ? pipeline(incoming, decompressor(), () => {}) : incoming;
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of body as AsyncIterable<Buffer>) {
    refuseExcess((size += chunk.length));
    if (receive) receive(chunk);
    else chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

function responseOf(url: URL, { statusCode, headers }: IncomingMessage, bytes: Buffer): HttpResponse {
  return {
    url,
    status: statusCode!,
    headers,
    bytes,
    location: headers.location ? URL.parse(headers.location, url.href)?.href : undefined,
    get text() {
      return new TextDecoder().decode(bytes);
    },
  };
}

/**
 * One request, sent once. It follows no redirect and keeps no cookie. It throws the signal's reason after a
 * cancel, a `ToolError` of the `lookup` as it is, and otherwise an `HttpError`.
 */
export async function request(url: URL, options: HttpOptions = {}): Promise<HttpResponse> {
  const { signal, deadline, connectMs, idleMs, lookup } = options;
  const body = options.body && encodeBody(options.body);
  signal?.throwIfAborted();
  const outgoing = (url.protocol === 'https:' ? httpsRequest : httpRequest)(url, {
    method: options.method ?? (body ? 'POST' : 'GET'),
    headers: {
      accept: '*/*',
      'accept-encoding': options.compressed ? [...DECOMPRESSORS.keys()].join(', ') : 'identity',
      'user-agent': `Sitewright/${VERSION}`,
      ...body?.headers,
      ...options.headers,
    },
    agent: lookup || options.ownConnection ? false : undefined,
    lookup,
    signal,
    timeout: idleMs,
  });
  let connected = false;
  onConnected(outgoing, url, () => (connected = true));
  const timers: NodeJS.Timeout[] = [];
  try {
    return await new Promise<HttpResponse>((resolve, reject) => {
      const fail = (reason: HttpError['reason'], message: string): void =>
        reject(new HttpError(reason, message, connected));
      if (deadline) timers.push(setTimeout(fail, deadline - Date.now(), 'deadline', 'it took too long'));
      if (connectMs) timers.push(setTimeout(() => connected || fail('connection', 'ETIMEDOUT'), connectMs));
      if (idleMs) outgoing.on('timeout', () => fail('silence', `silent for ${idleMs} ms`));
      outgoing.on('error', reject).on('response', (incoming) => {
        bodyOf(incoming, options).then((bytes) => resolve(responseOf(url, incoming, bytes)), reject);
      });
      for (const piece of body?.pieces ?? []) outgoing.write(piece);
      outgoing.end();
    });
  } catch (error) {
    outgoing.destroy();
    signal?.throwIfAborted();
    if (error instanceof HttpError || error instanceof ToolError) throw error;
    throw new HttpError('connection', errnoOf(error) ?? messageOf(error), connected);
  } finally {
    timers.forEach(clearTimeout);
  }
}

/** Asks again wherever `nextHop` sends it. After `MOST_REDIRECTS`, the last reply is returned as it is. */
export async function followRedirects(
  start: URL,
  send: (url: URL) => Promise<HttpResponse>,
  nextHop: (response: HttpResponse) => URL | undefined,
): Promise<HttpResponse> {
  let response = await send(start);
  for (let hops = 0; hops < MOST_REDIRECTS; hops++) {
    const next = nextHop(response);
    if (!next) break;
    response = await send(next);
  }
  return response;
}

/** A `request` for a file's exact bytes, which only status 200 has. Of the `HttpError`s, only `size` is left. */
export async function download(url: URL, options: HttpOptions): Promise<HttpResponse> {
  try {
    return await request(url, {
      ...options,
      headers: { ...options.headers, 'cache-control': 'no-cache, no-transform' },
      ownConnection: true,
      wantsBody: (status) => status === 200,
    });
  } catch (error) {
    if (!(error instanceof HttpError) || error.reason === 'size') throw error;
    throw new ToolError('NETWORK', `The download from ${url.host} failed (${error.message}). Try again.`);
  }
}

export function isTooLarge(error: unknown): boolean {
  return error instanceof HttpError && error.reason === 'size';
}
