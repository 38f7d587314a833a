import { readFileSync } from 'node:fs';
import type { Service } from '../actions/service.js';
import { hasChangeInFlight } from '../changes/state-folder.js';
import { packagePath } from '../common/package.js';
import type { ServedSite } from '../mcp/server.js';
import { serveOnStdio } from '../mcp/stdio.js';
import { type CommandLine, EXIT, type ExitCode, refuse } from './command-line.js';
import { readHttpSettings } from './http-settings.js';
import { openAndRecover, stopSignal } from './open-site.js';
import { readSettings } from './settings.js';

export async function run({ dir, options }: CommandLine): Promise<ExitCode> {
  const settings = readSettings(process.env, dir);
  const http = options.http === undefined ? undefined : readHttpSettings(process.env, options);
  if (!http && (options.host || options['allowed-hosts']))
    refuse('--host and --allowed-hosts need --http PORT.');

  let opened: Promise<Service> | undefined;
  const site: ServedSite = {
    catalog: JSON.parse(readFileSync(packagePath('dist', `${settings.kind}.json`), 'utf8')),
    service: () => (opened ??= openAndRecover(settings)),
  };
  if (hasChangeInFlight(settings.stateFolder)) void site.service();
  if (http) await (await import('../mcp/http.js')).serveOnHttp(site, http, stopSignal());
  else await serveOnStdio(site, stopSignal());
  await (await opened)?.close();
  return EXIT.ok;
}
