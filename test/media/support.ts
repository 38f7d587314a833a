import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { deflateSync } from 'node:zlib';
import { beforeEach } from 'vitest';
import type { AgentOptions } from '../support/agent.js';
import type { Exchange } from '../support/proxy.js';
import { writeFiles } from '../support/scratch.js';
import { type Target, useSite } from '../support/sites.js';
import { pngChunk } from './photos.js';

/** A grey image. Two shades give files of one size. */
export function png(shade = 0, width = 8, height = 4) {
  const header = Buffer.from([0, 0, 0, width, 0, 0, 0, height, 8, 0, 0, 0, 0]);
  const rows = Buffer.concat(
    Array.from({ length: height }, () => Buffer.alloc(width + 1, shade).fill(0, 0, 1)),
  );
  return Buffer.concat([
    Buffer.from('89504e470d0a1a0a', 'hex'),
    pngChunk('IHDR', header),
    pngChunk('IDAT', deflateSync(rows, { level: 0 })),
    pngChunk('IEND', Buffer.alloc(0)),
  ]);
}

export const source = (filename: string, bytes: Buffer = png()) => ({
  filename,
  base64: bytes.toString('base64'),
});

export const imageBlock = (url: string) => ({ id: 'i1', type: 'image', data: { url, alt: 'A' }, tunes: [] });

export const isDownload = ({ route }: Exchange) => /^\/(pages|shared)\//.test(route);

/** `useSite`, with ways to put files on the site and to look at them. */
export function useMediaSite(target: Target, options?: AgentOptions) {
  const t = useSite(target, options);
  const file = (path: string) =>
    existsSync(join(t.site.root, path)) ? readFileSync(join(t.site.root, path)) : undefined;
  // The stand-in is only an API, so the proxy plays the web server.
  beforeEach(() => {
    if (!target.standInBeta) return;
    t.site.proxy.inject(
      isDownload,
      ({ route, response }) => response.end(file(decodeURIComponent(route))),
      Infinity,
    );
  });
  return Object.assign(t, {
    file,
    names: (folder: string) =>
      readdirSync(join(t.site.root, folder)).filter((name) => /^[^.].*\./.test(name)),
    put(files: Record<string, string | Buffer>) {
      writeFiles(t.site.root, files);
      t.site.dropCache();
    },
  });
}
