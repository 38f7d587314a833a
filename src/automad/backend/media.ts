import type { PageUrl } from '../model/document.js';

export const SHARED_FOLDER = '/shared/';
/** Files are held in memory and in the journal whole. */
export const LARGEST_MEDIA_BYTES = 200 * 1024 * 1024;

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
  /** Undefined when the bytes cannot be had. */
  read(file: MediaFile): Promise<Buffer | undefined>;
  /** Whether a file of this name can be written and captioned without getting another name. */
  keepsName(name: string): boolean;
  write(place: MediaPlace, bytes: Buffer, progress: (sent: number) => void): Promise<void>;
  setCaption(place: MediaPlace, caption: string): Promise<void>;
  /** Deletes a file and its caption. */
  delete(place: MediaPlace): Promise<void>;
}

const UNITS = ['B', 'KB', 'MB', 'GB', 'TB'];

/** A size as Automad's file list spells it. */
export function sizeText(bytes: number, unit: number = 0): string {
  return bytes > 1024 ? sizeText(bytes / 1024, unit + 1) : `${Math.round(bytes * 100) / 100} ${UNITS[unit]}`;
}

export function extensionOf(name: string): string {
  return /\.([^./]+)$/.exec(name)?.[1]?.toLowerCase() ?? '';
}

/** The images that Automad resizes, shows in image blocks and keeps captions for. */
export const PHOTO_TYPES = ['jpg', 'jpeg', 'png', 'gif', 'webp'];
