import type { BlobId } from '../../changes/blobs.js';
import type { MediaFile, MediaPlace } from '../backend/media.js';
import type { RelocatingStep } from './link-steps.js';

export interface FileState {
  size: string;
  caption: string;
  /** Absent when the bytes could not be had, and in a step that changes only the caption. */
  content?: BlobId;
}

/** Creates, replaces, captions or deletes one media file. */
export interface MediaStep extends MediaPlace, Pick<RelocatingStep, 'olderLinks'> {
  kind: 'media';
  /** Null for a file that does not exist. */
  before: FileState | null;
  after: FileState | null;
  /** The name that undo gives a deleted file, on a site that cannot store its old one. */
  undoName?: string;
  /** In a rename or a move, on its first step and its last: the file's path before and after the whole change. */
  relocates?: [from: string, to: string];
  /** True for the steps in between, where only the letter case of the name changes. */
  makesWay?: boolean;
}

export function placeText({ url, name }: MediaPlace): string {
  return `${name} (${url ?? 'shared'})`;
}

export function writesBytes({ before, after }: MediaStep): boolean {
  return after !== null && (before === null || before.content !== after.content);
}

export function whyNoCopy({ name, size }: Pick<MediaFile, 'name' | 'size'>): string {
  return `No copy of ${name} (${size}) can be made: it is too large or a link, or the site does not serve it as stored.`;
}
