import { type Service, SiteService } from '../actions/service.js';
import { WritePath } from '../changes/write-path.js';
import type { KrateSettings } from './settings.js';
import { krateToolkit } from './toolkit.js';

export function openKrate(settings: KrateSettings): Service {
  const writes = new WritePath(settings.stateFolder, {}, settings.writeMode);
  return new SiteService(krateToolkit, { writes, close: async () => {} });
}
