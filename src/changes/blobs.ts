import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { bytesIn, changedWhileRead, type Content, contentOfFile, piecesOf } from '../common/content.js';
import { ToolError } from '../common/errors.js';
import { unlessMissing } from '../common/files.js';
import { sha256 } from '../common/hash.js';
import { writeAtomically } from '../workspace/atomic-write.js';
import { BlobPacks } from './blob-packs.js';

/** So many small files are stored as one pack. A large one stays apart, so that it can be dropped alone. */
const PACKED = { fromCount: 100, belowBytes: 1024 * 1024 };

/** How a step refers to bytes. Equal content has an equal id. */
export type BlobId = `blob:${string}`;

const BLOB_ID = /^blob:[0-9a-f]{64}$/;

export function blobIdOf(content: string | Content): BlobId {
  return `blob:${sha256(content)}`;
}

/** A text that merely mentions such an id, as a page about containers may, refers to nothing. */
export function blobIdsIn(value: unknown): BlobId[] {
  const ids = new Set<BlobId>();
  const visit = (item: unknown): void => {
    if (typeof item === 'object' && item !== null) Object.values(item).forEach(visit);
    else if (typeof item === 'string' && BLOB_ID.test(item)) ids.add(item as BlobId);
  };
  visit(value);
  return [...ids];
}

/** The files that these steps replace or delete, without which they cannot be undone. */
export function blobsForUndo(steps: object[]): BlobId[] {
  return blobIdsIn(steps.map((step) => 'before' in step && step.before));
}

export function blobFileName(id: BlobId): string {
  return id.slice('blob:'.length);
}

/** A large file is read anew for its copy, which must still be what its id says. */
function* verified(id: BlobId, content: Content): Generator<Buffer | string> {
  if (Buffer.isBuffer(content)) return yield content;
  const hash = createHash('sha256');
  for (const piece of piecesOf(content)) {
    hash.update(piece);
    yield piece;
  }
  if (hash.digest('hex') !== blobFileName(id)) throw changedWhileRead('A file');
}

/** File contents of one change: at hand while it is planned, in the journal once it runs. */
export class Blobs {
  private readonly added = new Map<BlobId, Content>();

  private readonly folders: string[];
  private readonly packs: BlobPacks;

  constructor(private readonly folder: string) {
    this.folders = [folder];
    this.packs = new BlobPacks(folder);
  }

  /** Lets it find the files that lie in another folder, such as a stage's. */
  alsoFrom(folder: string): this {
    this.folders.push(folder);
    return this;
  }

  add(content: string | Content): BlobId {
    const id = blobIdOf(content);
    this.added.set(id, typeof content === 'string' ? Buffer.from(content) : content);
    return id;
  }

  get(id: BlobId): Buffer {
    return bytesIn(this.open(id));
  }

  /** For a file that may be large. */
  open(id: BlobId): Content {
    const file = this.added.has(id) ? undefined : this.storedFile(id);
    const content =
      this.added.get(id) ??
      (file ? unlessMissing(() => contentOfFile(file)) : this.packs.get(blobFileName(id)));
    if (!content) throw new ToolError('NOT_FOUND', 'The journal no longer holds the files of this change.');
    return content;
  }

  has(id: BlobId): boolean {
    return this.added.has(id) || this.storedFile(id) !== undefined || this.packs.has(blobFileName(id));
  }

  /** The bytes that `persist` would add to the journal. */
  newBytes(): number {
    return [...this.added].reduce(
      (sum, [id, { length }]) => sum + (existsSync(this.fileOf(id)) ? 0 : length),
      0,
    );
  }

  persist(): void {
    const small = [...this.added].filter(([, { length }]) => length < PACKED.belowBytes);
    const packed = new Map(small.length < PACKED.fromCount ? [] : small);
    if (packed.size > 0) this.packs.add([...packed].map(([id, bytes]) => [blobFileName(id), bytesIn(bytes)]));
    this.copyTo(
      this.folder,
      [...this.added.keys()].filter((id) => !packed.has(id)),
    );
    // A large file is only referred to, and the change may be about to replace or delete it.
    for (const [id, content] of this.added) if (!Buffer.isBuffer(content)) this.added.delete(id);
  }

  /** Stores those of these files that it has. */
  copyTo(folder: string, ids: BlobId[]): void {
    for (const id of ids) {
      const file = join(folder, blobFileName(id));
      if (!existsSync(file) && this.has(id))
        writeAtomically(file, verified(id, this.open(id)), { mode: 0o600 });
    }
  }

  private storedFile(id: BlobId): string | undefined {
    return this.folders.map((folder) => join(folder, blobFileName(id))).find((file) => existsSync(file));
  }

  private fileOf(id: BlobId): string {
    return join(this.folder, blobFileName(id));
  }
}
