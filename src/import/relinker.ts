import { statSync } from 'node:fs';
import { posix } from 'node:path';
import pLimit from 'p-limit';
import type { BlobId } from '../changes/blobs.js';
import type { Planning } from '../changes/plan.js';
import { type Content, contentOfFile } from '../common/content.js';
import { describeError, ToolError } from '../common/errors.js';
import { sizeText } from '../common/files.js';
import { preparePhoto } from '../photos/prepare.js';
import type { Workspace } from '../workspace/workspace.js';
import type { Entry, Relink, Source, SourceFile } from './source.js';
import { isRemote } from './text.js';

const AT_ONCE = 6;
/** Before it is reduced. */
const LARGEST_PHOTO_BYTES = 100 * 1024 * 1024;
/** A change holds its files in memory, and the journal keeps 512 MB of them. */
const BYTES_PER_RUN = 400 * 1024 * 1024;

/** What the new site makes of links and files. */
export interface Destination {
  /** Undefined for an entry that has no address there. */
  urlOf(entry: Entry): string | undefined;
  /** Throws for a file that the site does not take. */
  nameFor(name: string): string;
  /** What content calls a file of an entry. */
  addressOf(entry: Entry, name: string): string;
  download(url: string): Promise<Buffer>;
  largestBytes: number;
}

interface Loaded {
  /** Absent in a dry run, for what would be downloaded. */
  blob?: BlobId;
  bytes: number;
}

export interface ImportedFile extends Loaded {
  name: string;
  oldPath?: string;
}

/** Leads links to the new pages, and fetches each file once. */
export class Relinker {
  /** The number of files for each host that they are downloaded from. */
  readonly hosts = new Map<string, number>();
  private bytes = 0;
  private readonly loads = new Map<string, Promise<Loaded>>();
  private readonly limit = pLimit(AT_ONCE);

  constructor(
    private readonly source: Source,
    private readonly workspace: Workspace,
    private readonly destination: Destination,
    private readonly planning: Planning,
  ) {}

  /** True once the rest should be left to another run. */
  get isFull(): boolean {
    return this.bytes > BYTES_PER_RUN;
  }

  /** `files` fills as the entry's addresses are asked for. Each entry has copies of its own. */
  for(entry: Entry): { relink: Relink; files: Map<string, ImportedFile> } {
    const { source, destination } = this;
    const files = new Map<string, ImportedFile>();
    const owners = new Map<string, string>();
    const answers = new Map<string, ReturnType<Relink>>();
    const lose = (kind: 'missing_file' | 'dead_link' | 'remote_image', detail: string): void =>
      source.losses.add(kind, entry.where, detail);

    const take = async (file: SourceFile): Promise<string> => {
      const id = file.path ?? file.urls![0]!;
      const wanted = destination.nameFor(file.name);
      let name = wanted;
      for (let number = 1; (owners.get(name) ?? id) !== id; number++)
        name = wanted.replace(/(?=\.\w+$)/, `-${number}`);
      owners.set(name, id);
      if (!this.loads.has(id))
        this.loads.set(
          id,
          this.limit(() => this.load(file)),
        );
      files.set(name, { name, oldPath: file.oldPath, ...(await this.loads.get(id)!) });
      return destination.addressOf(entry, name);
    };
    const answer: Relink = async (address, isImage) => {
      const target = source.locate(address, entry, isImage);
      if (!target) {
        if (isImage && /^(https?:)?\/\//i.test(address)) lose('remote_image', address);
        return undefined;
      }
      if ('url' in target) return target.url;
      const url = 'entry' in target ? destination.urlOf(target.entry) : undefined;
      if ('entry' in target && url) return url + target.hash;
      try {
        if ('file' in target) return await take(target.file);
        lose(
          isImage || /\.(?!html?\b|php|md)\w{2,4}($|\?)/.test(address) ? 'missing_file' : 'dead_link',
          ('detail' in target && target.detail) || address,
        );
      } catch (error) {
        this.planning.signal.throwIfAborted();
        lose('missing_file', `${address}: ${describeError(error).message}`);
      }
      // The old host may still serve it.
      return isRemote(address) || !isImage ? undefined : null;
    };
    const relink: Relink = (address, isImage) =>
      answers.get(address) ?? answers.set(address, answer(address, isImage)).get(address)!;
    return { relink, files };
  }

  private async load({ name, path, urls = [] }: SourceFile): Promise<Loaded> {
    this.planning.signal.throwIfAborted();
    if (path === undefined) {
      const { host } = new URL(urls[0]!);
      this.hosts.set(host, (this.hosts.get(host) ?? 0) + 1);
      if (this.planning.dryRun) return { bytes: 0 };
    }
    const { bytes } = await preparePhoto(
      name,
      path === undefined ? await this.download(urls) : this.read(path),
    );
    if (bytes.length === 0) throw new ToolError('VALIDATION', 'It is empty.');
    this.refuseOver(this.destination.largestBytes, bytes.length);
    this.bytes += bytes.length;
    return { blob: this.planning.blobs.add(bytes), bytes: bytes.length };
  }

  private read(path: string): Content {
    const { real } = this.workspace.locate(path, 'read');
    // A link must not pass off a private file as a picture.
    this.destination.nameFor(posix.basename(this.workspace.realName(real)!));
    this.refuseOver(Math.max(LARGEST_PHOTO_BYTES, this.destination.largestBytes), statSync(real).size);
    return contentOfFile(real);
  }

  private refuseOver(limit: number, bytes: number): void {
    if (bytes > limit) throw new ToolError('VALIDATION', `It is over ${sizeText(limit)}.`);
  }

  private download([url, ...others]: string[]): Promise<Buffer> {
    return this.destination.download(url!).catch((error: unknown) => {
      if (others.length === 0 || describeError(error).code !== 'NOT_FOUND') throw error;
      return this.download(others);
    });
  }
}

/** Works through entries, several at a time and in order, until the run is full. Returns how many it has done. */
export async function inTurns(
  entries: Entry[],
  relinker: Relinker,
  planning: Planning,
  work: (entry: Entry) => Promise<void>,
): Promise<number> {
  let done = 0;
  while (done < entries.length && !relinker.isFull) {
    const turn = entries.slice(done, done + 2 * AT_ONCE);
    await Promise.all(turn.map(work));
    // Without a download nothing here waits, and the call's timer must get its turn.
    await new Promise(setImmediate);
    planning.signal.throwIfAborted();
    planning.progress((done += turn.length), entries.length, 'Converting');
  }
  return done;
}
