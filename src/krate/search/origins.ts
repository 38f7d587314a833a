import type { Node, Program } from '@babel/types';
import type { Sources } from '../project/sources.js';
import { moduleOf } from '../source/imports.js';
import { nameOf, namesIn } from '../source/syntax.js';

/** Where a value is declared. `name` is "" for a function without one. */
export interface Origin {
  path: string;
  name: string;
}

/** An import that gives a file a name. `exported` is "*" for a namespace, and a package has no `target`. */
export interface Binding {
  target?: string;
  exported: string;
}

/** The names that a statement at the top of a script declares. */
function declaredBy(statement: Node): string[] {
  const node = ('declaration' in statement && statement.declaration) || statement;
  if (node.type === 'VariableDeclaration') return node.declarations.flatMap(({ id }) => namesIn(id));
  return 'id' in node ? namesIn(node.id) : [];
}

/** Follows names through imports and re-exports. It parses each file once, so use one for one call. */
export class Origins {
  private readonly programs = new Map<string, Program | undefined>();

  constructor(readonly sources: Sources) {}

  programOf(path: string): Program | undefined {
    if (!this.programs.has(path))
      this.programs.set(path, moduleOf(path, this.sources.text(path) ?? '')?.program);
    return this.programs.get(path);
  }

  importOf(path: string, local: string): Binding | undefined {
    for (const node of this.programOf(path)?.body ?? []) {
      if (node.type !== 'ImportDeclaration') continue;
      const item = node.specifiers.find((specifier) => specifier.local.name === local);
      if (!item) continue;
      const whole = item.type === 'ImportDefaultSpecifier' ? 'default' : '*';
      return {
        target: this.sources.resolver.resolve(path, node.source.value),
        exported: item.type === 'ImportSpecifier' ? nameOf(item.imported)! : whole,
      };
    }
    return undefined;
  }

  /** What a name means at the top of a file. */
  ofLocal(path: string, name: string, seen = new Set<string>()): Origin | undefined {
    const binding = this.importOf(path, name);
    if (binding) return this.ofExport(binding.target, binding.exported, seen);
    return this.programOf(path)?.body.some((node) => declaredBy(node).includes(name))
      ? { path, name }
      : undefined;
  }

  /** Undefined for what is missing, computed or from a package. */
  ofExport(path: string | undefined, exported: string, seen = new Set<string>()): Origin | undefined {
    if (!path || seen.has(`${exported} ${path}`)) return undefined;
    seen.add(`${exported} ${path}`);
    const body = this.programOf(path)?.body ?? [];
    const passedOn = (specifier: string, name: string): Origin | undefined =>
      this.ofExport(this.sources.resolver.resolve(path, specifier), name, seen);
    for (const node of body) {
      if (node.type === 'ExportDefaultDeclaration' && exported === 'default') {
        const { declaration } = node;
        if (declaration.type === 'Identifier') return this.ofLocal(path, declaration.name, seen);
        return /Function|Class/.test(declaration.type)
          ? { path, name: declaredBy(node)[0] ?? '' }
          : undefined;
      }
      if (node.type !== 'ExportNamedDeclaration') continue;
      if (declaredBy(node).includes(exported)) return { path, name: exported };
      const item = node.specifiers.find((specifier) => nameOf(specifier.exported) === exported);
      if (item?.type !== 'ExportSpecifier') continue;
      const local = nameOf(item.local)!;
      return node.source ? passedOn(node.source.value, local) : this.ofLocal(path, local, seen);
    }
    for (const node of exported === 'default' ? [] : body) {
      const origin = node.type === 'ExportAllDeclaration' && passedOn(node.source.value, exported);
      if (origin) return origin;
    }
    return undefined;
  }
}
