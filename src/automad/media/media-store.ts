import type { LiveSource } from '../settings.js';
import type { AutomadSite } from '../site.js';
import { ApiStore } from '../store/api/api-store.js';
import { ApiMedia } from '../store/api/media.js';
import type { FolderStore } from '../store/folder/folder-store.js';
import { FolderMedia } from '../store/folder/media.js';
import type { MediaStore } from '../store/media.js';

export function mediaStoreOf({ store, settings }: AutomadSite): MediaStore {
  return store instanceof ApiStore
    ? new ApiMedia(store, settings.source as LiveSource)
    : new FolderMedia(store as FolderStore);
}
