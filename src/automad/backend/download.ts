import { type IncomingMessage, request as httpRequest, type RequestOptions } from 'node:http';
import { request as httpsRequest } from 'node:https';
import { errnoOf, messageOf, ToolError } from '../../common/errors.js';
import { VERSION } from '../../common/package.js';
import { sizeText } from './media.js';

export interface DownloadOptions extends Pick<RequestOptions, 'lookup' | 'signal'> {
  largestBytes: number;
  /** The longest silence of the server. */
  idleMs: number;
}

export interface Downloaded {
  status: number;
  location?: string;
  contentType?: string;
  /** Only with status 200. */
  bytes?: Buffer;
}

async function bodyOf(response: IncomingMessage, url: URL, largestBytes: number): Promise<Buffer> {
  const tooLarge = new ToolError(
    'VALIDATION',
    `The file at ${url.host} is larger than the limit of ${sizeText(largestBytes)}.`,
  );
  if (Number(response.headers['content-length']) > largestBytes) throw tooLarge;
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of response as AsyncIterable<Buffer>) {
    size += chunk.length;
    if (size > largestBytes) throw tooLarge;
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

/** One GET without cookies, on a connection of its own. It does not follow a redirect. */
export async function download(
  url: URL,
  { largestBytes, idleMs, ...options }: DownloadOptions,
): Promise<Downloaded> {
  const request = (url.protocol === 'https:' ? httpsRequest : httpRequest)(url, {
    ...options,
    agent: false,
    timeout: idleMs,
    headers: {
      'user-agent': `Sitewright/${VERSION}`,
      'accept-encoding': 'identity',
      'cache-control': 'no-cache, no-transform',
    },
  });
  try {
    return await new Promise<Downloaded>((resolve, reject) => {
      request.on('error', reject);
      request.on('timeout', () => reject(new Error(`silent for ${idleMs} ms`)));
      request.on('response', (response) => {
        const { statusCode: status = 0, headers } = response;
        const about = { status, location: headers.location, contentType: headers['content-type'] };
        if (status !== 200) resolve(about);
        else bodyOf(response, url, largestBytes).then((bytes) => resolve({ ...about, bytes }), reject);
      });
      request.end();
    });
  } catch (error) {
    if (error instanceof ToolError) throw error;
    const cause = options.signal?.aborted ? 'it took too long' : (errnoOf(error) ?? messageOf(error));
    throw new ToolError('NETWORK', `The download from ${url.host} failed (${cause}). Try again.`);
  } finally {
    request.destroy();
  }
}
