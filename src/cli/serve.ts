import type { Service } from '../actions/service.js';
import { hasChangeInFlight } from '../changes/state-folder.js';
import { messageOf } from '../common/errors.js';
import { log } from '../common/log.js';
import { serveOnStdio } from '../mcp/stdio.js';
import { openService, readCatalog } from './open-site.js';
import type { Settings } from './settings.js';

/** An interrupted change is finished before any call can see it half done. */
async function openAndRecover(settings: Settings): Promise<Service> {
  const service = await openService(settings);
  if (hasChangeInFlight(settings.stateFolder)) {
    await service.writes.recover().catch((error: unknown) => log('warn', messageOf(error)));
  }
  return service;
}

export async function serve(settings: Settings): Promise<void> {
  let opened: Promise<Service> | undefined;
  const service = (): Promise<Service> => (opened ??= openAndRecover(settings));
  const stop = new AbortController();
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) process.once(signal, () => stop.abort());

  if (hasChangeInFlight(settings.stateFolder)) void service();
  await serveOnStdio({ catalog: readCatalog(settings.kind), service }, stop.signal);
  await (await opened)?.close();
}
