import { readFileSync } from 'node:fs';
import type { Catalog } from '../actions/catalog.js';
import type { Service } from '../actions/service.js';
import { packagePath } from '../common/package.js';
import type { Settings } from './settings.js';

export function readCatalog(kind: Settings['kind']): Catalog {
  return JSON.parse(readFileSync(packagePath('dist', `${kind}.json`), 'utf8'));
}

/** Loads the code for one kind of site only. */
export async function openService(settings: Settings): Promise<Service> {
  return settings.kind === 'krate'
    ? (await import('../krate/service.js')).openKrate(settings)
    : (await import('../automad/service.js')).openAutomad(settings);
}
