import { randomBytes } from 'node:crypto';
import { appendFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { VIDEO } from '../test/media/photos.js';
import { fixtureSite } from '../test/support/fixture-site.js';
import { copyInstall, type Install, serveAutomad } from '../test/support/real-automad.js';
import { scratchFolder } from '../test/support/scratch.js';
import { printTable, timed } from './figures.js';
import { SITEWRIGHT, startServer } from './servers.js';

const MEGABYTES = 199;
const upload = { url: '/about', source: { path: 'film.mp4' } };

/** In this order, on one site. Each has a server of its own, which asks for confirmations. */
const JOBS: [name: string, ...calls: [string, object][]][] = [
  ['Dry run', ['media.upload', { ...upload, dry_run: true }]],
  ['Upload', ['media.upload', upload]],
  ['Rename', ['media.rename', { url: '/about', filename: 'film.mp4', new_name: 'movie.mp4' }]],
  ['Move', ['media.move', { url: '/about', filename: 'movie.mp4', target_url: '/' }]],
  ['Backup', ['site.backup', { path: 'backup' }]],
  ['Delete', ['media.delete', { url: '/', filename: 'movie.mp4' }]],
  ['Undo of that', ['site.undo', {}]],
  [
    'Staged, and released',
    ['media.upload', { ...upload, stage: 'film' }],
    ['stage.release', { stage: 'film' }],
  ],
];

/** A video that names the place where it was taken, so that the upload has to change it. */
function folderWithVideo(): string {
  const header = Buffer.from('\0\0\0\0mdat', 'latin1');
  header.writeUInt32BE(header.length + MEGABYTES * 2 ** 20);
  const folder = scratchFolder({ [upload.source.path]: Buffer.concat([VIDEO, header]) });
  for (let done = 0; done < MEGABYTES; done++)
    appendFileSync(join(folder, upload.source.path), randomBytes(2 ** 20));
  return folder;
}

async function costsOn(install: Install, store: 'folder' | 'live'): Promise<number[][]> {
  const [root, media, state] = [copyInstall(install, fixtureSite()), folderWithVideo(), scratchFolder()];
  const automad = store === 'live' ? await serveAutomad(root) : undefined;
  const env = {
    ...automad?.env,
    AUTOMAD_MEDIA_PATH: media,
    SITEWRIGHT_STATE_DIR: state,
    AUTOMAD_WRITE_MODE: 'confirm-destructive',
  };
  const costs = [];
  try {
    for (const [, ...calls] of JOBS) {
      const server = await startServer(automad ? SITEWRIGHT : [...SITEWRIGHT, root], env);
      const { ms } = await timed(async () => {
        for (const [name, args] of calls) {
          const { confirmToken } = JSON.parse(await server.call(name, args));
          if (confirmToken) await server.call(name, { ...args, confirm_token: confirmToken });
        }
      });
      costs.push([server.peakMegabytes(), ms / 1000]);
      await server.close();
    }
    return costs;
  } finally {
    await automad?.close();
    for (const folder of [root, media, state]) rmSync(folder, { recursive: true });
  }
}

export async function benchUpload(install: Install): Promise<void> {
  const [folder, live] = [await costsOn(install, 'folder'), await costsOn(install, 'live')];
  printTable(
    `A video of ${MEGABYTES} MB, with previews and confirmations`,
    ['Job', 'Folder, peak MB', 's', 'Live, peak MB', 's'],
    JOBS.map(([name], at) => [name, ...folder[at]!, ...live[at]!]),
  );
}
