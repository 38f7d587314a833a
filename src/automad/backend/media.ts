import type { BlobId } from '../../changes/blobs.js';
import type { Content } from '../../common/content.js';
import type { PageUrl } from '../model/document.js';
import type { PageLocation } from '../model/moves.js';

export interface MediaFile {
  name: string;
  /** From the site's root, as content refers to it: "/pages/blog/a.png" or "/shared/a.png". */
  path: string;
  /** Such as "1.5 MB". A live site tells no exact size. */
  size: string;
  /** Empty when there is none. */
  caption: string;
  width?: number;
  height?: number;
}

export interface StampedFile extends MediaFile {
  /** Changes whenever the bytes do. Absent where that cannot be promised. */
  stamp?: string;
}

/** A file of a page, or without `url` a shared one. */
export interface MediaPlace {
  url?: PageUrl;
  name: string;
}

/** The files of pages and the shared files. Writes are not verified here: the step that asks for them does it. */
export interface MediaStore {
  /** Extensions, without the dot. */
  allowedTypes(): Promise<string[]>;
  /** The files of an allowed type. Throws NOT_FOUND for a page that does not exist. */
  list(url?: PageUrl): Promise<MediaFile[]>;
  /** The files of many pages that are known to exist, perhaps without their dimensions. */
  listAll(pages: (PageLocation | undefined)[]): Promise<StampedFile[][]>;
  /** Quicker than `list`, for a page that is known to exist. */
  names(page?: PageLocation): Promise<string[]>;
  /** Undefined when the bytes cannot be had. */
  read(file: MediaFile): Promise<Content | undefined>;
  /** The id of what `read` would give, without keeping the bytes. */
  contentId(file: MediaFile): Promise<BlobId | undefined>;
  /** Whether a file of this name can be written and captioned without getting another name. */
  keepsName(name: string): boolean;
  /** Whether a file of this name can be given a caption. */
  keepsCaption(name: string): boolean;
  write(place: MediaPlace, bytes: Content, progress: (sent: number) => void): Promise<void>;
  setCaption(place: MediaPlace, caption: string): Promise<void>;
  /** Deletes a file and its caption. Returns what the site lists afterwards, if it tells by itself. */
  delete(place: MediaPlace): Promise<MediaFile[] | void>;
}
