import {
  constants,
  copyFileSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readlinkSync,
  realpathSync,
  rmdirSync,
  rmSync,
  statSync,
  symlinkSync,
  utimesSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve, sep } from 'node:path';
import type { Call } from '../../../common/call.js';
import { type Content, writeContent } from '../../../common/content.js';
import { unlessMissing } from '../../../common/files.js';
import { sha256 } from '../../../common/hash.js';
import { FolderRenderer } from '../folder/rendering.js';
import type { Version, View } from '../rendering.js';

/** Automad knows a resized image, and PHP a compiled template, by the second of its last change. */
const FIRST_STAMP = 1_000_000_000;

export interface MirrorEntry {
  /** Changes whenever the content does. */
  signature: string;
  write(file: string): void;
  isLink?: true;
}

export type MirrorEntries = Map<string, MirrorEntry>;

function temporaryFolder(): string {
  return realpathSync(mkdtempSync(join(tmpdir(), 'sitewright-stage-')));
}

export function written(content: string | Content): MirrorEntry {
  return { signature: sha256(content), write: (file) => writeContent(file, content) };
}

function copied(source: string): MirrorEntry {
  const { size, mtimeMs, ino } = statSync(source);
  return {
    signature: [source, size, mtimeMs, ino].join(),
    write: (file) => copyFileSync(source, file, constants.COPYFILE_FICLONE),
  };
}

/** Windows links folders without a privilege, but not files. */
export function linked(source: string, target: string = source): MirrorEntry {
  if (process.platform === 'win32' && statSync(source).isFile()) return copied(source);
  return { signature: target, write: (file) => symlinkSync(target, file, 'junction'), isLink: true };
}

/** Copies of the files in a folder, named `as` and their path in it. */
export function copiesOf(folder: string, as: string, top: string = folder): [string, MirrorEntry][] {
  const entries = unlessMissing(() => readdirSync(folder, { withFileTypes: true })) ?? [];
  return entries.flatMap((entry): [string, MirrorEntry][] => {
    const [source, path] = [join(folder, entry.name), `${as}/${entry.name}`];
    if (entry.name === '.git') return [];
    if (entry.name === 'node_modules') return [[path, linked(source)]];
    if (entry.isDirectory()) return copiesOf(source, path, top);
    if (!entry.isSymbolicLink()) return entry.isFile() ? [[path, copied(source)]] : [];
    const target = resolve(folder, readlinkSync(source));
    return [[path, linked(source, target.startsWith(top + sep) ? readlinkSync(source) : target)]];
  });
}

/** A temporary folder that holds a site as an overlay shows it, for what only works on files: themes and PHP. */
export class Mirror {
  readonly root = temporaryFolder();
  renderer: FolderRenderer;
  private readonly areas = new Map<string, Map<string, string>>();
  private stamp = FIRST_STAMP;
  /** Where each link has led. PHP remembers that for minutes. */
  private readonly links = new Map<string, string>();
  private isMisremembered = false;

  /** `linkedInto` are the folders that its links lead to. */
  constructor(private readonly linkedInto: string[]) {
    this.renderer = new FolderRenderer(this.root, linkedInto);
  }

  async open(version: Version, call: Call): Promise<View> {
    if (this.isMisremembered) {
      const old = this.renderer;
      this.renderer = new FolderRenderer(this.root, this.linkedInto);
      this.isMisremembered = false;
      await old.close();
    }
    return this.renderer.open(version, call);
  }

  /** Makes the files of one area be these, and writes only those that differ from last time. */
  sync(area: string, entries: MirrorEntries): void {
    const present = this.areas.get(area) ?? new Map<string, string>();
    this.areas.set(area, present);
    for (const [path, signature] of present) {
      if (entries.get(path)?.signature === signature) continue;
      this.remove(join(this.root, path));
      present.delete(path);
    }
    for (const [path, entry] of entries) {
      if (present.has(path)) continue;
      const file = join(this.root, path);
      mkdirSync(dirname(file), { recursive: true });
      // A write through a link would change the site itself.
      if (!`${realpathSync(dirname(file))}${sep}`.startsWith(this.root + sep)) continue;
      entry.write(file);
      this.isMisremembered ||= (this.links.get(path) ?? entry.signature) !== entry.signature;
      if (entry.isLink) this.links.set(path, entry.signature);
      else utimesSync(file, ++this.stamp, this.stamp);
      present.set(path, entry.signature);
    }
  }

  async close(): Promise<void> {
    await this.renderer.close();
    rmSync(this.root, { recursive: true, force: true, maxRetries: 3 });
  }

  private remove(file: string): void {
    rmSync(file, { force: true });
    for (let folder = dirname(file); folder !== this.root; folder = dirname(folder)) {
      if (readdirSync(folder).length > 0) return;
      rmdirSync(folder);
    }
  }
}

/** Lends each call a mirror of its own. One that has been used needs only its differences written. */
export class Mirrors {
  private readonly all: Mirror[] = [];
  private readonly idle: Mirror[] = [];
  private downloads?: { folder: string; entries: Map<string, Promise<MirrorEntry>> };

  constructor(
    /** The folder with the Automad that renders, if there is one. */
    readonly install: string | undefined,
    /** True when that folder is the site itself, so that its files need no download. */
    readonly isSite: boolean,
  ) {}

  take(): Mirror {
    const mirror = this.idle.pop() ?? new Mirror(this.install ? [this.install] : []);
    if (!this.all.includes(mirror)) this.all.push(mirror);
    return mirror;
  }

  giveBack(mirror: Mirror): void {
    this.idle.push(mirror);
    // A live site does not tell whether a file is still the same, so the next call asks again.
    if (this.idle.length === this.all.length) this.dropDownloads();
  }

  /** A file of a live site. Mirrors that are lent at the same time share one download. */
  download(key: string, read: () => Promise<Content | undefined>): Promise<MirrorEntry> {
    const { folder, entries } = (this.downloads ??= { folder: temporaryFolder(), entries: new Map() });
    const fetch = async (): Promise<MirrorEntry> => {
      const file = join(folder, sha256(key));
      writeContent(file, (await read()) ?? '');
      return copied(file);
    };
    if (!entries.has(key)) entries.set(key, fetch());
    return entries.get(key)!;
  }

  private dropDownloads(): void {
    if (this.downloads) rmSync(this.downloads.folder, { recursive: true, force: true, maxRetries: 3 });
    this.downloads = undefined;
  }

  async close(): Promise<void> {
    this.dropDownloads();
    await Promise.all(this.all.map((mirror) => mirror.close()));
  }
}
