import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { sha256 } from '../common/hash.js';

/** Each site has a folder of its own, named after its URL or real path. */
export function siteStateFolder(stateRoot: string, siteAddress: string): string {
  return join(stateRoot, sha256(siteAddress).slice(0, 16));
}

/** This file holds the id of the change in flight. Left behind, it marks an interrupted one. */
export function inFlightFile(siteFolder: string): string {
  return join(siteFolder, 'in-flight');
}

export function hasChangeInFlight(siteFolder: string): boolean {
  return existsSync(inFlightFile(siteFolder));
}
