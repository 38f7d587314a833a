import { readFileSync } from 'node:fs';
import { posix } from 'node:path';
import { isBinary } from '../../workspace/text-file.js';
import type { KrateProject } from './project.js';
import { canImport, type Import, importsOf, likelyImports } from '../source/imports.js';
import { type Alias, ModuleResolver } from '../source/module-resolver.js';

interface Importer {
  path: string;
  text: string;
  imports: Import[];
}

/** Who imports what, among the files that the policy lets us read. */
export class ImportIndex {
  private readonly resolver: ModuleResolver;

  private constructor(
    private readonly files: Map<string, string>,
    private readonly aliases: Alias[],
  ) {
    this.resolver = new ModuleResolver((path) => files.has(path), aliases);
  }

  static async of(project: KrateProject): Promise<ImportIndex> {
    const { workspace } = project;
    // A file that a link leads to is listed under its own name too, and its imports start from there.
    const files = (await project.files()).filter(({ path, real }) => workspace.realName(real) === path);
    const aliases = (await project.configIfValid())?.aliases ?? [];
    return new ImportIndex(new Map(files.map(({ path, real }) => [path, real])), aliases);
  }

  async importersOf(target: string): Promise<Importer[]> {
    const importers: Importer[] = [];
    const stem = posix.basename(target).split('.')[0]!;
    for (const [path, real] of this.files) {
      if (path === target || !canImport(path)) continue;
      const bytes = readFileSync(real);
      if ((stem !== 'index' && !bytes.includes(stem)) || isBinary(bytes)) continue;
      const text = new TextDecoder().decode(bytes);
      const hits = ({ specifier }: Import): boolean => this.resolver.resolve(path, specifier) === target;
      const imports = likelyImports(path, text).some(hits) ? (await importsOf(path, text)).filter(hits) : [];
      if (imports.length > 0) importers.push({ path, text, imports });
    }
    return importers;
  }

  /** The new text of each file whose imports a move would break, by its path after the move. */
  async relink(from: string, to: string, text: string | undefined): Promise<Map<string, string>> {
    const after = new ModuleResolver(
      (path) => path === to || (path !== from && this.files.has(path)),
      this.aliases,
    );
    const moved = (path: string): string => (path === from ? to : path);
    const itself = text === undefined ? [] : [{ path: from, text, imports: await importsOf(from, text) }];
    const texts = new Map<string, string>();
    for (const importer of [...itself, ...(await this.importersOf(from))]) {
      let [relinked, position] = ['', 0];
      for (const { specifier, start, end } of importer.imports) {
        const target = this.resolver.resolve(importer.path, specifier);
        const newPath = moved(importer.path);
        if (!target || after.resolve(newPath, specifier) === moved(target)) continue;
        const respelled = this.resolver.respell(importer.path, specifier, newPath, moved(target), after);
        const quote = importer.text[start - 1]!;
        relinked += importer.text.slice(position, start) + respelled.replaceAll(quote, `\\${quote}`);
        position = end;
      }
      if (position > 0) texts.set(moved(importer.path), relinked + importer.text.slice(position));
    }
    return texts;
  }
}
