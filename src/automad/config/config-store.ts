import type { AutomadSite } from '../site.js';
import { ApiStore } from '../store/api/api-store.js';
import { ApiConfig } from '../store/api/config.js';
import type { ConfigStore } from '../store/config.js';
import { FolderConfig } from '../store/folder/config.js';
import type { FolderStore } from '../store/folder/folder-store.js';

export function configStoreOf({ store, settings }: AutomadSite): ConfigStore {
  return store instanceof ApiStore
    ? new ApiConfig(store, settings.writeMode === 'read-only')
    : new FolderConfig((store as FolderStore).root);
}
