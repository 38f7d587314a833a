import { collectionsOf, listEntries } from '../content/collections.js';
import type { Sources } from './sources.js';

/** Which project files a page is made from. It remembers what it reads, so use one for one call. */
export class Dependencies {
  private readonly direct = new Map<string, string[]>();
  /** For each file that reads collections, their folders. */
  private readonly folders = new Map<string, string[]>();

  constructor(private readonly sources: Sources) {}

  /** The page's layouts and all that it and they import, sorted. What the policy hides is left out. */
  of(page: string): string[] {
    const found = new Set([page, ...this.sources.wrappersOf(page)]);
    for (const path of found) for (const next of this.importedBy(path)) found.add(next);
    found.delete(page);
    return [...found].filter((path) => this.isShown(path)).sort();
  }

  /** The folders and entries of the collections that these files read. */
  contentOf(files: string[]): string[] {
    const { workspace } = this.sources.project;
    return [...new Set(files.flatMap((path) => this.folders.get(path) ?? []))]
      .filter((dir) => workspace.permits(dir, 'read'))
      .flatMap((dir) => [...listEntries(workspace, dir).map(({ path }) => path), dir]);
  }

  private isShown(path: string): boolean {
    return this.sources.text(path) !== undefined || this.sources.project.hasFile(path);
  }

  private importedBy(path: string): string[] {
    const known = this.direct.get(path);
    if (known) return known;
    const { sources } = this;
    const specifiers = sources.likelyImportsOf(path).map(({ specifier }) => specifier);
    if (specifiers.some((specifier) => /^@?krate\/content$/.test(specifier))) {
      const all = collectionsOf(sources.project.workspace, sources.config);
      const named = all.filter(({ name }) => sources.text(path)?.includes(name));
      this.folders.set(
        path,
        (named.length > 0 ? named : all).flatMap(({ dir }) => dir ?? []),
      );
    }
    const imported = specifiers.flatMap((specifier) => sources.resolver.resolve(path, specifier) ?? []);
    this.direct.set(path, imported);
    return imported;
  }
}
