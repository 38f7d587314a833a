import { lstatSync, rmdirSync, rmSync, statSync } from 'node:fs';
import { dirname, join, posix } from 'node:path';
import { errnoOf, ToolError } from '../common/errors.js';
import { unlessMissing } from '../common/files.js';
import { makeFolder, writeAtomically } from '../workspace/atomic-write.js';
import { passParseGate } from '../workspace/parse-gate.js';
import type { SyntaxCheck } from '../workspace/syntax-checks.js';
import { decodeText, encodeLike, isBinary } from '../workspace/text-file.js';
import { LARGEST_FILE_BYTES, type Workspace } from '../workspace/workspace.js';
import { type BlobId, blobIdOf, type Blobs } from './blobs.js';
import type { Difference } from './diff.js';
import type { StepKind, StepState } from './plan.js';

/** Creates, replaces or deletes one file of a workspace. */
export interface FileStep {
  kind: 'file';
  path: string;
  /** Null for a file that does not exist. */
  before: BlobId | null;
  after: BlobId | null;
  /** The mode of a file that is moved or deleted, for when it is created again. */
  mode?: number;
  /** The outermost folder that exists only for this file, and goes when the file does. */
  folder?: string;
  /** Where the content came from, and where the former content went. They only explain the step. */
  movedFrom?: string;
  movedTo?: string;
  /** True in a change of many files. The journal has both contents on disk, so no write waits for it. */
  bulk?: true;
}

function outermostMissingFolder(workspace: Workspace, path: string): string | undefined {
  const folder = posix.dirname(path);
  const stats = unlessMissing(() => statSync(join(workspace.root, folder)));
  if (stats?.isDirectory()) return undefined;
  if (stats)
    throw new ToolError(
      'CONFLICT',
      `${folder} is a file, so nothing can lie inside it. Choose another path.`,
    );
  return outermostMissingFolder(workspace, folder) ?? folder;
}

function removeEmptyFolders(workspace: Workspace, path: string, outermost: string): void {
  for (
    let folder = posix.dirname(path);
    `${folder}/`.startsWith(`${outermost}/`);
    folder = posix.dirname(folder)
  ) {
    try {
      unlessMissing(() => rmdirSync(join(workspace.root, folder)));
    } catch (error) {
      if (errnoOf(error) === 'ENOTEMPTY' || errnoOf(error) === 'EEXIST') return;
      throw error;
    }
  }
}

export function diffOfFile({ path, before, after }: FileStep, blobs: Blobs): Difference[] {
  const [old, next] = [before, after].map((id) => (id ? blobs.get(id) : undefined));
  if ([old, next].some((bytes) => bytes && isBinary(bytes))) {
    return [
      {
        event: `Binary file ${path}: ${old?.length ?? 'no'} bytes before, ${next?.length ?? 'no'} bytes after`,
      },
    ];
  }
  return [{ path, before: old?.toString(), after: next?.toString() }];
}

/** `workspace` is a function because a site may have none. */
export function fileStepKind(workspace: () => Workspace): StepKind<FileStep> {
  const stateOf = (step: FileStep): StepState => {
    const bytes = workspace().readIfThere(step.path);
    const current = bytes ? blobIdOf(bytes) : null;
    return current === step.after ? 'after' : current === step.before ? 'before' : 'changed';
  };
  return {
    async apply(step, { blobs }) {
      const { real } = workspace().locate(step.path, 'write');
      if (stateOf(step) === 'changed') {
        throw new ToolError(
          'CONFLICT',
          `${step.path} changed since it was read. Read it again and repeat the edit.`,
        );
      }
      if (step.after) {
        makeFolder(dirname(real));
        writeAtomically(real, blobs.get(step.after), {
          mode: step.before ? undefined : step.mode,
          fsync: !step.bulk,
        });
      } else {
        rmSync(real, { force: true });
        if (step.folder) removeEmptyFolders(workspace(), step.path, step.folder);
      }
      return step;
    },
    inspect: async (step) => stateOf(step),
    invert: ({ movedFrom, movedTo, ...step }) => ({
      ...step,
      before: step.after,
      after: step.before,
      ...(movedTo && { movedFrom: movedTo }),
      ...(movedFrom && { movedTo: movedFrom }),
    }),
    subject: (step) => step.path,
    diff: diffOfFile,
    keepContent({ path, before }, blobs) {
      if (before) blobs.add(workspace().read(path));
    },
  };
}

/** Collects the steps of one change to a workspace, checking each against the policy as it goes. */
export class FileChanges {
  /** What the caller should know, such as a file that still does not parse. */
  readonly warnings: string[] = [];
  private readonly planned = new Map<string, FileStep>();
  private readonly names = new Map<string, string>();
  /** Each file is read once, so that a step's `before` is what its `after` was made from. */
  private readonly originals = new Map<string, Buffer | undefined>();

  constructor(
    private readonly workspace: Workspace,
    private readonly blobs: Blobs,
    private readonly extraChecks: SyntaxCheck[] = [],
  ) {}

  get steps(): FileStep[] {
    return [...this.planned.values()];
  }

  /** Creates or replaces a text file through the parse gate, keeping its line endings and byte order mark. */
  async write(path: string, text: string): Promise<void> {
    const original = this.current(path);
    const before = original && decodeText(original, path);
    const bytes = encodeLike(original, text);
    this.refuseOversize(path, bytes);
    const warning = await passParseGate(path, before, decodeText(bytes, path), this.extraChecks);
    if (warning) this.warnings.push(warning);
    this.writeBytes(path, bytes);
  }

  /** Like `write`, but never over an existing file. */
  async create(path: string, text: string): Promise<void> {
    this.refuseExisting(path);
    await this.write(path, text);
  }

  /** Writes bytes as they are, past the parse gate: for copies and for files that are not text. */
  writeBytes(path: string, bytes: Buffer, mode?: number): void {
    this.refuseOversize(path, bytes);
    this.put(path, this.blobs.add(bytes), mode);
  }

  delete(path: string): void {
    this.existing(path);
    this.put(path, null, this.modeOf(path));
  }

  move(from: string, to: string): void {
    this.moveAll([[from, to]]);
  }

  /** Moves files at once, so one may take the place that another leaves. */
  moveAll(moves: [from: string, to: string][]): void {
    const vacated = new Set(moves.map(([from]) => this.nameOf(from)));
    const files = moves.map(([from, to]) => ({
      from,
      to,
      bytes: this.existing(from),
      mode: this.modeOf(from),
    }));
    for (const { from, to, bytes, mode } of files) {
      if (this.nameOf(from) === this.nameOf(to) || !vacated.delete(this.nameOf(to))) this.refuseExisting(to);
      this.writeBytes(to, bytes, mode);
    }
    for (const name of vacated) this.delete(name);
  }

  /** A file's bytes as the steps so far would leave it. */
  current(path: string): Buffer | undefined {
    const name = this.nameOf(path);
    const planned = this.planned.get(name);
    if (!planned) return this.original(name);
    return planned.after ? this.blobs.get(planned.after) : undefined;
  }

  /** Steps name the real file, so that two names for it cannot be planned apart. */
  nameOf(path: string): string {
    const name =
      this.names.get(path) ?? this.workspace.realName(this.workspace.locate(path, 'write').real) ?? path;
    this.names.set(path, name);
    return name;
  }

  private existing(path: string): Buffer {
    const bytes = this.current(path);
    if (bytes) return bytes;
    // This names the files that were probably meant.
    this.workspace.read(path);
    throw new ToolError('NOT_FOUND', `An earlier part of this change has removed ${path}.`);
  }

  private original(name: string): Buffer | undefined {
    if (!this.originals.has(name)) this.originals.set(name, this.workspace.readIfThere(name));
    return this.originals.get(name);
  }

  private modeOf(path: string): number | undefined {
    if (!this.original(this.nameOf(path))) return this.planned.get(this.nameOf(path))?.mode;
    const { path: name, real } = this.workspace.locate(path, 'write');
    if (lstatSync(join(this.workspace.root, name)).isSymbolicLink()) {
      throw new ToolError(
        'VALIDATION',
        `${path} is a link. Name the file that it points to, or change the link by hand.`,
      );
    }
    return statSync(real).mode & 0o777;
  }

  private put(path: string, after: BlobId | null, mode?: number): void {
    const name = this.nameOf(path);
    const planned = this.planned.get(name);
    this.planned.delete(name);
    const original = this.original(name);
    const before = original ? this.blobs.add(original) : null;
    if (before === after) return;
    const folder = original ? undefined : outermostMissingFolder(this.workspace, name);
    this.planned.set(name, { kind: 'file', path: name, before, after, mode: mode ?? planned?.mode, folder });
  }

  private refuseExisting(path: string): void {
    if (this.current(path))
      throw new ToolError('CONFLICT', `${path} exists already. Edit it, or choose another name.`);
  }

  private refuseOversize(path: string, bytes: Buffer): void {
    if (bytes.length > LARGEST_FILE_BYTES) {
      throw new ToolError(
        'VALIDATION',
        `${path} would have ${bytes.length} bytes; the limit is ${LARGEST_FILE_BYTES}.`,
      );
    }
  }
}
