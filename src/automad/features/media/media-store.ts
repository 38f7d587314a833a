import type { AutomadSite } from '../../steps/site.js';
import { ApiStore } from '../../backend/api/api-backend.js';
import { ApiMedia } from '../../backend/api/media.js';
import type { FolderStore } from '../../backend/folder/folder-backend.js';
import { FolderMedia } from '../../backend/folder/media.js';
import type { MediaStore } from '../../backend/media.js';

export function mediaStoreOf({ store }: AutomadSite): MediaStore {
  return store instanceof ApiStore ? new ApiMedia(store) : new FolderMedia(store as FolderStore);
}
