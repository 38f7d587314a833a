import { posix } from 'node:path';
import { collectionsOf, listEntries } from '../content/collections.js';
import type { KrateProject } from './project.js';
import { canImport, likelyImports } from '../source/imports.js';
import { ModuleResolver } from '../source/module-resolver.js';
import type { KrateConfig } from '../config/config.js';

const WRAPPERS = ['_layout', '_template', 'template'];

/** Which project files a page is made from. It remembers what it reads, so use one for one call. */
export class Dependencies {
  private readonly resolver: ModuleResolver;
  private readonly direct = new Map<string, string[]>();
  private readonly wrappers = new Map<string, string[]>();
  /** For each file that reads collections, their folders. */
  private readonly folders = new Map<string, string[]>();

  constructor(
    private readonly project: KrateProject,
    private readonly config: KrateConfig,
  ) {
    const known = new Map<string, boolean>();
    const exists = (path: string): boolean =>
      known.get(path) ?? known.set(path, project.hasFile(path)).get(path)!;
    this.resolver = new ModuleResolver(exists, config.aliases);
  }

  /** The page's layouts and all that it and they import, sorted. */
  of(page: string): string[] {
    const found = new Set([page, ...this.wrappersIn(posix.dirname(page))]);
    for (const path of found) for (const next of this.importedBy(path)) found.add(next);
    found.delete(page);
    return [...found].sort();
  }

  /** The folders and entries of the collections that these files read. */
  contentOf(files: string[]): string[] {
    const { workspace } = this.project;
    return [...new Set(files.flatMap((path) => this.folders.get(path) ?? []))]
      .filter((dir) => workspace.permits(dir, 'read'))
      .flatMap((dir) => [...listEntries(workspace, dir).map(({ path }) => path), dir]);
  }

  private wrappersIn(folder: string): string[] {
    if (!`${folder}/`.startsWith(`${this.config.pagesDir}/`)) return [];
    const wrappers = this.wrappers.get(folder) ?? [
      ...WRAPPERS.flatMap((name) => this.resolver.resolve(`${folder}/page`, `./${name}`) ?? []),
      ...this.wrappersIn(posix.dirname(folder)),
    ];
    this.wrappers.set(folder, wrappers);
    return wrappers;
  }

  private importedBy(path: string): string[] {
    const known = this.direct.get(path);
    if (known) return known;
    const text = (canImport(path) && this.project.workspace.readIfThere(path)?.toString()) || '';
    const specifiers = likelyImports(path, text).map(({ specifier }) => specifier);
    if (specifiers.some((specifier) => /^@?krate\/content$/.test(specifier))) {
      const all = collectionsOf(this.project.workspace, this.config);
      const named = all.filter(({ name }) => text.includes(name));
      this.folders.set(
        path,
        (named.length > 0 ? named : all).flatMap(({ dir }) => dir ?? []),
      );
    }
    const imported = specifiers.flatMap((specifier) => this.resolver.resolve(path, specifier) ?? []);
    this.direct.set(path, imported);
    return imported;
  }
}
