import { readFileSync } from 'node:fs';
import type { Service } from '../actions/service.js';
import { hasChangeInFlight } from '../changes/state-folder.js';
import { packagePath } from '../common/package.js';
import type { ServedSite } from '../mcp/server.js';
import { serveOnStdio } from '../mcp/stdio.js';
import { type CommandLine, EXIT, type ExitCode, refuse } from './command-line.js';
import { readHttpSettings } from './http-settings.js';
import { openAndRecover, stopSignal } from './open-site.js';
import { readSettings, type Settings } from './settings.js';

/** Opens the site on first use, or at once if a change was interrupted. */
export function servedSite(settings: Settings): ServedSite & { close(): Promise<void> } {
  let opened: Promise<Service> | undefined;
  const service = (): Promise<Service> => (opened ??= openAndRecover(settings));
  if (hasChangeInFlight(settings.stateFolder)) void service();
  return {
    catalog: JSON.parse(readFileSync(packagePath('dist', `${settings.kind}.json`), 'utf8')),
    replyWithinMs: settings.replyWithinMs,
    service,
    close: async () => (await opened)?.close(),
  };
}

export async function run({ dir, options }: CommandLine): Promise<ExitCode> {
  const settings = readSettings(process.env, dir);
  const http = options.http === undefined ? undefined : readHttpSettings(process.env, options);
  if (!http && (options.host || options['allowed-hosts']))
    refuse('--host and --allowed-hosts need --http PORT.');

  const site = servedSite(settings);
  if (http) await (await import('../mcp/http.js')).serveOnHttp(site, http, stopSignal());
  else await serveOnStdio(site, stopSignal());
  await site.close();
  return EXIT.ok;
}
