import type { Service } from '../actions/service.js';
import { hasChangeInFlight } from '../changes/state-folder.js';
import { messageOf } from '../common/errors.js';
import { log } from '../common/log.js';
import type { Settings } from './settings.js';

const HEAD_START_MS = 5000;

/** Loads the code for one kind of site only. */
export async function openService(settings: Settings): Promise<Service> {
  return settings.kind === 'krate'
    ? (await import('../krate/service.js')).openKrate(settings)
    : (await import('../automad/tools/service.js')).openAutomad(settings);
}

/** An interrupted change is resumed. A short one ends before the first call, and a long one goes on beside it. */
export async function openAndRecover(settings: Settings): Promise<Service> {
  const service = await openService(settings);
  if (hasChangeInFlight(settings.stateFolder)) {
    const headStartMs = Math.min(HEAD_START_MS, settings.replyWithinMs / 4);
    await service.writes.runner.recover(headStartMs).catch((error: unknown) => log('warn', messageOf(error)));
  }
  return service;
}

/** Aborts on the first request to end, so that work can stop cleanly. A second one ends the process. */
export function stopSignal(): AbortSignal {
  const stop = new AbortController();
  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) process.once(name, () => stop.abort());
  return stop.signal;
}
