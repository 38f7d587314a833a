import { type BlobId, blobIdOf } from '../../../changes/blobs.js';
import type { Content } from '../../../common/content.js';
import { sha256 } from '../../../common/hash.js';
import type { MediaStore, StampedFile } from '../../backend/media.js';

export const FETCHED_AT_ONCE = 4;

/** The hashes of files, by a hash of their path and stamp. */
export type KnownHashes = Record<string, BlobId>;

/** Tells the content of a site's files, and fetches only those that have changed since it last did. */
export class FileHashes {
  /** Those that have been asked for. */
  readonly used: KnownHashes = {};

  constructor(
    private readonly media: MediaStore,
    readonly known: KnownHashes = {},
  ) {}

  /** Undefined when the bytes cannot be had. A known hash has to pass `isEnough`, or the file is fetched anyway. */
  async of(
    file: StampedFile,
    isEnough: (hash: BlobId) => boolean = () => true,
  ): Promise<{ hash: BlobId; bytes?: Content } | undefined> {
    const key = file.stamp && sha256(`${file.path} ${file.stamp}`).slice(0, 24);
    const known = key && this.known[key];
    if (known && isEnough(known)) return { hash: (this.used[key] = known) };
    const bytes = await this.media.read(file);
    if (!bytes) return undefined;
    const hash = blobIdOf(bytes);
    if (key) this.used[key] = hash;
    return { hash, bytes };
  }
}
