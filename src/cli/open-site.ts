import type { Service } from '../actions/service.js';
import { hasChangeInFlight } from '../changes/state-folder.js';
import { messageOf } from '../common/errors.js';
import { log } from '../common/log.js';
import type { Settings } from './settings.js';

/** Loads the code for one kind of site only. */
export async function openService(settings: Settings): Promise<Service> {
  return settings.kind === 'krate'
    ? (await import('../krate/service.js')).openKrate(settings)
    : (await import('../automad/tools/service.js')).openAutomad(settings);
}

/** An interrupted change is finished before any call can see it half done. */
export async function openAndRecover(settings: Settings): Promise<Service> {
  const service = await openService(settings);
  if (hasChangeInFlight(settings.stateFolder)) {
    await service.writes.recover().catch((error: unknown) => log('warn', messageOf(error)));
  }
  return service;
}

/** Aborts on the first request to end, so that work can stop cleanly. A second one ends the process. */
export function stopSignal(): AbortSignal {
  const stop = new AbortController();
  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) process.once(name, () => stop.abort());
  return stop.signal;
}
