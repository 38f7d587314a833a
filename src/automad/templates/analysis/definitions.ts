import { type Block, literalOf, type Node, type Value, variablesOf } from '../syntax/nodes.js';
import type { SourceFile, Sources } from './sources.js';

const FUNC = /(?:(?<![\w$>:])func|\bCustomFunction::add)\s*\(\s*(?:name:\s*)?(?:(['"])([\w/-]+)\1\s*,)?/gi;
const LOADS_FILES = /\b(?:(?:include|require)(?:_once)?\b|inc\s*\(|loadTemplate\s*\()/i;

export function addTo<Key, Item>(lists: Map<Key, Item[]>, key: Key, item: Item): void {
  const list = lists.get(key);
  if (list) list.push(item);
  else lists.set(key, [item]);
}

export function phpLoadsFiles(file: SourceFile): boolean {
  return file.template.php.some(({ code }) => LOADS_FILES.test(code));
}

export function isSnippet(node: Node): node is Node & Block & { subject: string } {
  return node.kind === 'block' && node.keyword === 'snippet' && node.subject !== undefined;
}

export interface Snippet {
  file: SourceFile;
  block: Node & Block;
}

/** The names that a theme's files define and read. Snippets, functions and `set` values are global. */
export class Definitions {
  readonly snippets = new Map<string, Snippet[]>();
  readonly functions = new Map<string, SourceFile[]>();
  /** What every `set` gives to each key. */
  readonly assigned = new Map<string, { node: Node; value: Value }[]>();
  /** Every variable name that a tag reads. */
  readonly read = new Set<string>();
  /** Quoted names in PHP code, which may set or read such a variable, or load such a file. */
  readonly namedInPhp = new Set<string>();
  /** False when code that we cannot read or follow may define more. */
  complete: boolean = true;

  constructor(files: SourceFile[], sources: Sources) {
    for (const file of files) {
      if (file.template.dynamic) this.complete = false;
      for (const node of file.template.nodes) this.noteNode(file, node, sources);
      for (const { code } of file.template.php) this.notePhp(file, code);
    }
  }

  filesDefining(name: string): SourceFile[] {
    return [...(this.snippets.get(name) ?? []).map(({ file }) => file), ...(this.functions.get(name) ?? [])];
  }

  private noteNode(file: SourceFile, node: Node, sources: Sources): void {
    for (const { name } of variablesOf(node)) this.read.add(name);
    if (isSnippet(node)) addTo(this.snippets, node.subject, { file, block: node });
    if (node.kind === 'include' && sources.lookUp(file.resolve(node.path)) === 'unreadable')
      this.complete = false;
    if (node.kind === 'call' && node.name.toLowerCase() === 'set') {
      for (const { key, value } of node.options) addTo(this.assigned, literalOf(key) ?? '', { node, value });
    }
  }

  private notePhp(file: SourceFile, code: string): void {
    for (const [, , name] of code.matchAll(FUNC)) {
      if (name) addTo(this.functions, name, file);
      else this.complete = false;
    }
    for (const [, name = ''] of code.matchAll(/['"/]([%:+\w.-]+)(?=['"])/g)) this.namedInPhp.add(name);
    // Composer's autoloader runs files that we do not look at.
    if (code.includes('autoload.php')) this.complete = false;
  }
}
