import { readFileSync, statSync } from 'node:fs';
import { join, posix } from 'node:path';
import type { Blobs } from '../../changes/blobs.js';
import type { FileStep } from '../../changes/file-steps.js';
import { unlessMissing } from '../../common/files.js';
import { isBinary } from '../../workspace/text-file.js';
import { LARGEST_FILE_BYTES, type ListedFile } from '../../workspace/workspace.js';
import type { KrateConfig } from '../config/config.js';
import {
  canImport,
  type Exports,
  exportsOf,
  type Import,
  importsOf,
  likelyImports,
} from '../source/imports.js';
import { ModuleResolver } from '../source/module-resolver.js';
import { Addresses } from './addresses.js';
import { below } from './places.js';
import type { KrateProject } from './project.js';

const WRAPPERS = ['_layout', '_template', 'template'];

function remembered<T>(known: Map<string, T>, key: string, make: () => T): T {
  if (!known.has(key)) known.set(key, make());
  return known.get(key)!;
}

function textIn(bytes: Buffer | undefined): string | undefined {
  return bytes && !isBinary(bytes) ? bytes.toString().replace(/^\uFEFF/, '') : undefined;
}

/** The project's files as they are, or as a change would leave them. Each is read once, so use one for one call. */
export class Sources {
  readonly resolver: ModuleResolver;
  private listed?: Map<string, ListedFile>;
  private served?: Addresses;
  private readonly texts = new Map<string, string | undefined>();
  private readonly imports = new Map<string, Import[]>();
  private readonly exports = new Map<string, Exports | undefined>();
  private readonly wrappers = new Map<string, string[]>();

  private constructor(
    readonly project: KrateProject,
    /** While the file is broken, this holds Krate's defaults and a `problem`. */
    readonly config: KrateConfig,
    private readonly base?: Sources,
    /** Undefined stands for a deleted file. */
    private readonly changed: Map<string, Buffer | undefined> = new Map(),
  ) {
    this.resolver = new ModuleResolver((path) => this.has(path), config.aliases);
  }

  static async of(project: KrateProject): Promise<Sources> {
    return new Sources(project, await project.configReader.read());
  }

  async after(steps: FileStep[], blobs: Blobs): Promise<Sources> {
    const changed = new Map(steps.map(({ path, after }) => [path, after ? blobs.get(after) : undefined]));
    const config = steps.some(({ path }) => this.config.inputs.has(path))
      ? await this.project.configReader.readWith(
          new Map([...changed].map(([path, bytes]) => [path, textIn(bytes)])),
        )
      : this.config;
    return new Sources(this.project, config, this, changed);
  }

  /** The files that may be read, without dependencies and build output. */
  paths(): string[] {
    if (!this.base) return [...this.listing().keys()];
    return [...new Set([...this.base.paths(), ...this.changed.keys()])].filter(
      (path) => !this.changed.has(path) || this.changed.get(path),
    );
  }

  /** Without the second names that links give to files. */
  ownPaths(): string[] {
    const { workspace } = this.project;
    return this.paths().filter((path) => {
      const listed = this.listing().get(path);
      return !listed || workspace.realName(listed.real) === path;
    });
  }

  /** Also true for a file that the policy hides: an import of it works. */
  has(path: string): boolean {
    if (this.changed.has(path)) return this.changed.get(path) !== undefined;
    if (this.base) return this.base.has(path);
    if (this.listed?.has(path)) return true;
    if (path.startsWith('../') || /\p{Cc}|[^/]{256}/u.test(path)) return false;
    return Boolean(
      unlessMissing(() =>
        statSync(join(this.project.workspace.root, path), { throwIfNoEntry: false }),
      )?.isFile(),
    );
  }

  /** Undefined for a file that is missing, hidden, binary or too large. */
  text(path: string): string | undefined {
    if (this.base && !this.changed.has(path)) return this.base.text(path);
    return remembered(this.texts, path, () =>
      this.base ? textIn(this.changed.get(path)) : this.readText(path),
    );
  }

  /** The text on disk, which is not kept: for one pass over all files. */
  readText(path: string): string | undefined {
    return textIn(this.read(path));
  }

  importsOf(path: string): Import[] {
    if (this.base && !this.changed.has(path)) return this.base.importsOf(path);
    return remembered(this.imports, path, () => importsOf(path, this.text(path) ?? ''));
  }

  /** Quick, but it may hold what only looks like an import. */
  likelyImportsOf(path: string): Import[] {
    return canImport(path) ? likelyImports(path, this.text(path) ?? '') : [];
  }

  importersOf(target: string): string[] {
    return this.ownPaths().filter((path) => {
      const hits = ({ specifier }: Import): boolean => this.resolver.resolve(path, specifier) === target;
      return path !== target && this.likelyImportsOf(path).some(hits) && this.importsOf(path).some(hits);
    });
  }

  /** With all that `export *` passes on. Undefined when they cannot all be known. */
  exportsOf(path: string): Set<string> | undefined {
    const [names, modules] = [new Set<string>(), new Set([path])];
    for (const module of modules) {
      const text = this.text(module);
      const own = remembered(this.exports, module, () =>
        text === undefined ? text : exportsOf(module, text),
      );
      if (!own) return undefined;
      for (const name of own.names) if (name !== 'default' || module === path) names.add(name);
      for (const specifier of own.passedOn) modules.add(this.resolver.resolve(module, specifier) ?? '');
    }
    return names;
  }

  /** The layouts and templates around a page, from the inside out. */
  wrappersOf(page: string): string[] {
    if (below(this.config.pagesDir, page) === undefined || page === '.') return [];
    const folder = posix.dirname(page);
    return remembered(this.wrappers, folder, () => [
      ...WRAPPERS.flatMap((name) => this.resolver.resolve(page, `./${name}`) ?? []),
      ...this.wrappersOf(folder),
    ]);
  }

  addresses(): Addresses {
    return (this.served ??= new Addresses(this));
  }

  private listing(): Map<string, ListedFile> {
    if (this.base) return this.base.listing();
    return (this.listed ??= new Map(this.project.filesBy(this.config).map((file) => [file.path, file])));
  }

  private read(path: string): Buffer | undefined {
    const { workspace } = this.project;
    const real =
      this.listed?.get(path)?.real ??
      (workspace.permits(path, 'read') && workspace.locate(path, 'read').real);
    return unlessMissing(() => {
      const stats = real && statSync(real);
      return stats && stats.isFile() && stats.size <= LARGEST_FILE_BYTES ? readFileSync(real) : undefined;
    });
  }
}
