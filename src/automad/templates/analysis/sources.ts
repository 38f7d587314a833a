import { posix } from 'node:path';
import { errnoOf, ToolError } from '../../../common/errors.js';
import type { Workspace } from '../../../workspace/workspace.js';
import { LARGEST_THEME, MOST_THEME_FILES } from '../syntax/limits.js';
import type { Template } from '../syntax/nodes.js';
import { parseTemplate } from '../syntax/parse.js';
import { RESERVED_FIELDS } from '../syntax/vocabulary.js';

const FIELD = /@\{\s*([+\w.-]+)/g;
const INCLUDE = /<@~?\s*([\w/.-]+\.[a-z\d]{2,5})\s*~?@>/gi;

export class SourceFile {
  readonly text: string;
  readonly hasBom: boolean;
  private parsed?: Template;

  constructor(
    /** Relative to the themes folder. */
    readonly path: string,
    bytes: Buffer,
  ) {
    this.text = new TextDecoder().decode(bytes);
    this.hasBom = bytes.toString('utf8', 0, 3) === '\uFEFF';
  }

  get template(): Template {
    return (this.parsed ??= parseTemplate(this.text));
  }

  /** An include is relative to the including file, even with a leading slash. */
  resolve(include: string): string {
    return posix.join(posix.dirname(this.path), include);
  }

  /** The dashboard does not parse: it also finds fields in comments and PHP. */
  scanFields(): string[] {
    const names = new Set(Array.from(this.text.matchAll(FIELD), ([, name = '']) => name));
    return [...names].filter((name) => !RESERVED_FIELDS.has(name));
  }

  /** Includes as the dashboard finds them, commented ones too: the first offset of each path. */
  scanIncludes(): Map<string, number> {
    const found = new Map<string, number>();
    for (const { 1: include = '', index } of this.text.matchAll(INCLUDE)) {
      const path = this.resolve(include);
      if (!found.has(path)) found.set(path, index);
    }
    return found;
  }
}

/** `unreadable` is a file that the policy, a link or its size keeps from us. */
export type Lookup = SourceFile | 'missing' | 'unreadable';

/** Who follows the includes: the engine when it renders, or the dashboard when it looks for fields. */
export type Follower = 'engine' | 'dashboard';

/** A file as a write would leave it. Its path is relative to the themes folder. */
export interface PlannedFile {
  path: string;
  bytes: Buffer;
}

/** The files that one analysis reads, each once. Includes may lead into other packages. */
export class Sources {
  private readonly known = new Map<string, Lookup>();
  private readonly included = {
    engine: new Map<SourceFile, SourceFile[]>(),
    dashboard: new Map<SourceFile, SourceFile[]>(),
  };
  private files: number = 0;
  private bytes: number = 0;

  constructor(
    private readonly themes: Workspace,
    private readonly planned?: PlannedFile,
  ) {}

  lookUp(path: string): Lookup {
    const found = this.known.get(path) ?? this.load(path);
    this.known.set(path, found);
    return found;
  }

  file(path: string): SourceFile | undefined {
    const found = this.lookUp(path);
    return typeof found === 'string' ? undefined : found;
  }

  includesOf(file: SourceFile, follower: Follower): SourceFile[] {
    let files = this.included[follower].get(file);
    if (files) return files;
    const paths =
      follower === 'dashboard'
        ? file.scanIncludes().keys()
        : new Set(
            file.template.nodes.flatMap((node) => (node.kind === 'include' ? file.resolve(node.path) : [])),
          );
    files = [...paths].flatMap((path) => this.file(path) ?? []);
    this.included[follower].set(file, files);
    return files;
  }

  /** The files and all that they include. */
  reachedFrom(files: SourceFile[], follower: Follower): Set<SourceFile> {
    const reached = new Set(files);
    for (const file of reached) for (const next of this.includesOf(file, follower)) reached.add(next);
    return reached;
  }

  private load(path: string): Lookup {
    let bytes: Buffer | undefined;
    try {
      bytes = path === this.planned?.path ? this.planned.bytes : this.themes.readIfThere(path);
    } catch (error) {
      // Either a ToolError of the workspace or the system's refusal; anything else is our own fault.
      if (errnoOf(error) === undefined) throw error;
      return 'unreadable';
    }
    if (!bytes) return 'missing';
    this.bytes += bytes.length;
    if (++this.files > MOST_THEME_FILES || this.bytes > LARGEST_THEME) {
      throw new ToolError(
        'VALIDATION',
        `The theme has more than ${MOST_THEME_FILES} template files or ${LARGEST_THEME} bytes of them, the limit for analysis. Move libraries into its vendor folder.`,
      );
    }
    return new SourceFile(path, bytes);
  }
}
