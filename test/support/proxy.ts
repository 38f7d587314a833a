import { type IncomingMessage, request as httpRequest, type ServerResponse } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { listen } from './loopback.js';

export interface Exchange {
  /** Such as "page/data", or the whole path outside the API. */
  route: string;
  body: string;
  response: ServerResponse;
  /** Sends the request on to the site, and returns its reply without passing it back. */
  forward: () => Promise<{ reply: IncomingMessage; bytes: Buffer }>;
}

type Fault = {
  matches: (exchange: Exchange) => boolean;
  act: (exchange: Exchange) => unknown;
  times: number;
};

export const isSave = ({ route, body }: Exchange) =>
  route.endsWith('/data') &&
  /"(data|components)":/.test(decodeURIComponent(body.replaceAll(/%(?![0-9A-F]{2})/g, '')));

/** Sits in front of a site, to count requests, add latency and inject faults. */
export async function startProxy(siteUrl: string, latencyMs = 0) {
  const site = new URL(siteUrl);
  const routes: string[] = [];
  const faults: Fault[] = [];
  const server = await listen(async (request, response) => {
    const bytes = await buffer(request);
    const route = request.url!.replace(/\?.*/, '').replace(/.*\/_api\//, '');
    routes.push(route);
    const forward = () =>
      new Promise<{ reply: IncomingMessage; bytes: Buffer }>((resolve, reject) => {
        const { method, headers, url: path } = request;
        httpRequest({ host: site.hostname, port: site.port, method, headers, path }, (reply) => {
          buffer(reply).then((replyBytes) => resolve({ reply, bytes: replyBytes }), reject);
        })
          .on('error', reject)
          .end(bytes);
      });
    const exchange = {
      route,
      // Only on demand, as an upload is megabytes of text that few faults look at.
      get body() {
        return bytes.toString();
      },
      response,
      forward,
    };
    try {
      if (latencyMs) await sleep(latencyMs);
      const fault = faults.find(({ matches, times }) => times > 0 && matches(exchange));
      if (fault) return (fault.times--, await fault.act(exchange));
      const { reply, bytes: replyBytes } = await forward();
      return response.writeHead(reply.statusCode!, reply.headers).end(replyBytes);
    } catch {
      return response.destroy();
    }
  });
  return {
    url: server.url + site.pathname.replace(/\/$/, ''),
    /** Every request so far. Empty it to start a count. */
    routes,
    /** Handles the next `times` matching requests in place of the site. */
    inject(matches: string | Fault['matches'], act: Fault['act'], times = 1) {
      faults.push({
        matches: typeof matches === 'string' ? ({ route }) => route === matches : matches,
        act,
        times,
      });
    },
    clearFaults: () => void faults.splice(0),
    close: server.close,
  };
}
