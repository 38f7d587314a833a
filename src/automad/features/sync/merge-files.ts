import pLimit from 'p-limit';
import type { BlobId } from '../../../changes/blobs.js';
import type { Call } from '../../../common/call.js';
import type { Content } from '../../../common/content.js';
import type { MediaStore, StampedFile } from '../../backend/media.js';
import type { FileChange } from '../../backend/overlay/media.js';
import { extensionOf } from '../../model/media-files.js';
import { whyNoCopy } from '../../steps/media-change.js';
import type { Decide } from '../stages/three-way.js';
import { mergeWhole } from '../stages/tracked.js';
import type { Arbiter, Winner } from './arbiter.js';
import type { Files } from './baseline.js';
import { FETCHED_AT_ONCE, type FileHashes } from './file-hashes.js';
import type { Layout, Page, Pairing } from './pairing.js';
import type { FileCopy } from './site-copy.js';

/** A page, or undefined for the shared folder. */
type Folder = Page | undefined;

interface SeenFile extends StampedFile {
  /** Absent where the bytes cannot be had, or do not matter. */
  hash?: BlobId;
  bytes?: Content;
}

type FileSides = Partial<Record<Winner, SeenFile>> & { base?: FileCopy };

export interface FilePlace {
  folder: Folder;
  name: string;
}

/** A file that both sites had, and that the merge does not have in its old place. */
export interface Departure {
  from: FilePlace;
  /** Where its bytes have turned up instead, if in one place only. */
  to?: FilePlace;
  isDeletedNow: boolean;
}

export interface FileSource {
  media: MediaStore;
  hashes: FileHashes;
}

/** The files of both sites, by their content. */
export class FileMerge {
  /** Sentences on what could not be brought over. */
  readonly warnings: string[] = [];
  private readonly folders = new Map<Folder, Map<string, FileSides>>();
  private types!: Record<Winner, string[]>;

  constructor(
    private readonly pairing: Pairing,
    private readonly sites: Record<Winner, FileSource>,
  ) {}

  /** `isShared` picks the shared files that take part. */
  async read(isShared: (name: string) => boolean, call: Call): Promise<void> {
    const { source, target } = this.sites;
    this.types = { source: await source.media.allowedTypes(), target: await target.media.allowedTypes() };
    const note = (folder: Folder, name: string, known: FileSides): void => {
      if (!folder && !isShared(name)) return;
      const files = this.folders.get(folder) ?? new Map<string, FileSides>();
      this.folders.set(folder, files.set(name, { ...files.get(name), ...known }));
    };
    const inScope = [undefined, ...this.pairing.pages.filter((page) => page.isInScope)];
    for (const folder of inScope)
      for (const [name, base] of Object.entries(this.baseOf(folder))) note(folder, name, { base });
    for (const side of ['source', 'target'] as const) {
      const folders = inScope.filter((page) => !page || page[side]);
      const lists = await this.sites[side].media.listAll(folders.map((page) => page?.[side]));
      for (const [at, files] of lists.entries())
        for (const file of files) note(folders[at], file.name, { [side]: file });
    }
    const all = [...this.folders.values()].flatMap((files) => [...files.values()]);
    // A new file of the target matters only if it may be a lost one under another name.
    const lostSizes = new Set(all.flatMap((one) => (one.base && !one.target && one.source?.size) || []));
    let done = 0;
    await pLimit(FETCHED_AT_ONCE).map(all, async ({ base, source: mine, target: theirs }) => {
      call.signal.throwIfAborted();
      if (theirs && (base ?? mine ?? lostSizes.has(theirs.size)))
        theirs.hash = (await target.hashes.of(theirs))?.hash;
      const found = mine && (await source.hashes.of(mine));
      // Bytes that are about to be copied are not fetched twice.
      const isNew = found?.hash !== base?.hash && found?.hash !== theirs?.hash;
      if (mine) Object.assign(mine, { hash: found?.hash, bytes: isNew ? found?.bytes : undefined });
      call.progress(++done, all.length, 'Comparing files');
    });
  }

  /** Whether one side has added, changed or deleted a file here since the last sync. */
  isChanged(folder: Folder, side: Winner): boolean {
    return [...(this.folders.get(folder) ?? [])].some(([name, { base, [side]: file }]) =>
      file
        ? !base || file.hash !== base.hash || file.caption !== base.caption
        : this.types[side].includes(extensionOf(name)),
    );
  }

  /**
   * What is to change in a folder of the target, and what the two sites then have in common. A file that cannot be
   * brought over stays out of that, or the next sync would take its absence for a deletion.
   */
  merge(
    folder: Folder,
    about: string,
    arbiter: Arbiter,
  ): { changes: Map<string, FileChange>; common: Files } {
    const changes = new Map<string, FileChange>();
    const common = new Map(Object.entries(this.baseOf(folder)));
    for (const [name, sides] of this.folders.get(folder) ?? []) {
      const { source, target } = sides;
      const base = folder && !folder.target ? undefined : sides.base;
      const decide = arbiter.deciding(`${name} (${about})`);
      const { change, kept } = this.mergeFile(name, { base, source, target }, decide);
      if (change) changes.set(name, change);
      if (kept) common.set(name, kept);
      else common.delete(name);
    }
    return { changes, common: Object.fromEntries(common) };
  }

  /** Among the folders that `layout` keeps, after their `changes`. */
  departures(layout: Layout, changes: Map<Folder, Map<string, FileChange>>): Departure[] {
    const gone: (Departure & { hash: BlobId })[] = [];
    const arrivals = new Map<BlobId | undefined, FilePlace | undefined>();
    for (const [folder, files] of this.folders) {
      if (folder && !layout.has(folder)) continue;
      for (const [name, { base, source, target }] of files) {
        const bytes = changes.get(folder)?.get(name)?.bytes;
        const result = bytes === undefined ? target : bytes && source;
        if (!base && result)
          arrivals.set(result.hash, arrivals.has(result.hash) ? undefined : { folder, name });
        if (base && !result)
          gone.push({ from: { folder, name }, hash: base.hash, isDeletedNow: bytes === null });
      }
    }
    return gone.map(({ hash, ...departure }) => ({ ...departure, to: arrivals.get(hash) }));
  }

  /** The source's files, for a page that the target has deleted. */
  ofSource(page: Page): Files {
    const files = [...(this.folders.get(page) ?? [])].flatMap(([name, { source }]): [string, FileCopy][] =>
      source?.hash ? [[name, { hash: source.hash, caption: source.caption }]] : [],
    );
    return Object.fromEntries(files);
  }

  private mergeFile(
    name: string,
    sides: FileSides,
    decide: Decide,
  ): { change?: FileChange; kept?: FileCopy } {
    const { base, source, target } = sides;
    const { media } = this.sites.target;
    const skip = (why: string): { kept?: FileCopy } => (this.warnings.push(why), { kept: base });
    const type = extensionOf(name);
    if (!this.types.source.includes(type) || (!base && !source)) return { kept: base };
    const unread = [source, target].find((file) => file && !file.hash);
    if (unread) return skip(whyNoCopy(unread));
    if (source && !this.types.target.includes(type))
      return skip(`${source.path} was left out: this site does not allow .${type} files.`);

    // A deletion overlaps with a new caption too.
    const valueOf = (file?: Partial<FileCopy>): unknown =>
      file && (source && target ? file.hash : [file.hash, file.caption]);
    const told = (file?: SeenFile): string => (file ? `a file of ${file.size}` : 'deleted');
    const values = { base: valueOf(base), mine: valueOf(source), theirs: valueOf(target) };
    const merged = mergeWhole(values, () => decide({ path: [], mine: told(source), theirs: told(target) }));
    const takesBytes = merged === values.mine && source?.hash !== target?.hash;
    if (!source) return takesBytes ? { change: { bytes: null } } : {};
    const kept = { hash: source.hash!, caption: source.caption };
    if (!target && !takesBytes) return { kept };

    const captions = {
      base: (target && base?.caption) ?? '',
      mine: source.caption,
      theirs: target?.caption ?? '',
    };
    let caption = mergeWhole(captions, (overlap) => decide({ ...overlap, path: ['caption'] }));
    if (!takesBytes && caption === captions.theirs) return { kept };
    if (!media.keepsName(name))
      return skip(
        `${source.path} was left out: a live site cannot store that name. Rename it in the source.`,
      );
    if (caption !== captions.theirs && !media.keepsCaption(name)) {
      this.warnings.push(
        `The caption of ${source.path} was left out: a live site takes captions only for photos.`,
      );
      [caption, kept.caption] = [captions.theirs, captions.base];
      if (!takesBytes) return { kept };
    }
    const read = async (): Promise<Content | undefined> =>
      (source.bytes ??= await this.sites.source.media.read(source));
    return { kept, change: { caption, bytes: takesBytes ? { size: source.size, read } : undefined } };
  }

  private baseOf(folder: Folder): Files {
    return (folder ? folder.base?.files : this.pairing.copies.base?.sharedFiles) ?? {};
  }
}
