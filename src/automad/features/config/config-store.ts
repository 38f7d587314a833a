import type { AutomadSite } from '../../steps/site.js';
import { ApiStore } from '../../backend/api/api-backend.js';
import { ApiConfig } from '../../backend/api/config.js';
import type { ConfigStore } from '../../backend/config.js';
import { FolderConfig } from '../../backend/folder/config.js';
import type { FolderStore } from '../../backend/folder/folder-backend.js';

export function configStoreOf({ store, settings }: AutomadSite): ConfigStore {
  return store instanceof ApiStore
    ? new ApiConfig(store, settings.writeMode === 'read-only')
    : new FolderConfig((store as FolderStore).root);
}
