import { posix } from 'node:path';
import { isRecord } from '../../common/records.js';
import { ModuleResolver } from '../source/module-resolver.js';
import { COMPUTED, StaticModule } from '../source/static-value.js';
import { parseIfValid } from '../source/syntax.js';

/** Undefined for a file that is missing or may not be read. */
export type TextOf = (path: string) => string | undefined;

/** How many folders above the project may hold its packages. */
const WORKSPACE_DEPTH = 4;

/** Scripts and JSON files, read for their values. */
export class StaticFiles {
  private readonly modules = new Map<string, StaticModule | undefined>();
  private readonly resolver: ModuleResolver;

  constructor(private readonly textOf: TextOf) {
    this.resolver = new ModuleResolver((path) => this.has(path));
  }

  get opened(): string[] {
    return [...this.modules.keys()];
  }

  has(path: string): boolean {
    return this.textOf(path) !== undefined;
  }

  /** A file's default export, or what that returns. Undefined unless it is an object. */
  object(path: string): Record<string, unknown> | undefined {
    const value = this.module(path)?.result('default');
    return isRecord(value) ? value : undefined;
  }

  /** Where an `extends` may lead: beside the file, then into the packages. */
  placesOf(from: string, specifier: string): string[] {
    const name = specifier.trim().replaceAll('\\', '/');
    const beside = posix.join(posix.dirname(from), name);
    if (name.startsWith('.')) return [beside];
    const folders = Array.from({ length: WORKSPACE_DEPTH + 1 }, (_, depth) => '../'.repeat(depth));
    return [beside, ...folders.map((folder) => posix.join(folder, 'node_modules', name))];
  }

  private module(path: string): StaticModule | undefined {
    if (!this.modules.has(path)) {
      const text = this.textOf(path);
      const tree = text && parseIfValid(path, path.endsWith('.json') ? `export default ${text}` : text);
      const importer = (specifier: string, name: string): unknown => {
        const target = this.resolver.resolve(path, specifier);
        return (target && this.module(target)?.export(name)) ?? COMPUTED;
      };
      if (text !== undefined) this.modules.set(path, tree ? new StaticModule(tree, importer) : undefined);
    }
    return this.modules.get(path);
  }
}
