import { lstatSync, readdirSync, rmdirSync, rmSync, statSync } from 'node:fs';
import { dirname, join, posix } from 'node:path';
import { ToolError } from '../common/errors.js';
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
    if (readdirSync(join(workspace.root, folder)).length > 0) return;
    rmdirSync(join(workspace.root, folder));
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
        writeAtomically(real, blobs.get(step.after), step.before ? {} : { mode: step.mode });
      } else {
        rmSync(real, { force: true });
        if (step.folder) removeEmptyFolders(workspace(), step.path, step.folder);
      }
      return step;
    },
    inspect: async (step) => stateOf(step),
    invert: (step) => ({ ...step, before: step.after, after: step.before }),
    subject: (step) => step.path,
    diff: diffOfFile,
    keepContent({ path, before }, blobs) {
      if (before) blobs.add(workspace().read(path));
    },
  };
}

/** Collects the steps of one change to a workspace, checking each against the policy as it goes. */
export class FileChanges {
  readonly steps: FileStep[] = [];
  /** What the caller should know, such as a file that still does not parse. */
  readonly warnings: string[] = [];

  constructor(
    private readonly workspace: Workspace,
    private readonly blobs: Blobs,
    private readonly extraChecks: SyntaxCheck[] = [],
  ) {}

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
    this.workspace.read(path);
    this.put(path, null, this.modeOf(path));
  }

  move(from: string, to: string): void {
    this.refuseExisting(to);
    this.writeBytes(to, this.current(from) ?? this.workspace.read(from), this.modeOf(from));
    this.delete(from);
  }

  /** A file's bytes as the steps so far would leave it. */
  current(path: string): Buffer | undefined {
    const planned = this.plannedFor(path);
    if (!planned) return this.workspace.readIfThere(path);
    return planned.after ? this.blobs.get(planned.after) : undefined;
  }

  private plannedFor(path: string): FileStep | undefined {
    const name = this.nameOf(path);
    return this.steps.find((step) => step.path === name);
  }

  /** Steps name the real file, so that two names for it cannot be planned apart. */
  private nameOf(path: string): string {
    const { real } = this.workspace.locate(path, 'write');
    return this.workspace.realName(real) ?? path;
  }

  private modeOf(path: string): number {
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
    const planned = this.plannedFor(path);
    if (planned) this.steps.splice(this.steps.indexOf(planned), 1);
    const original = this.workspace.readIfThere(name);
    const before = original ? this.blobs.add(original) : null;
    if (before === after) return;
    const folder = outermostMissingFolder(this.workspace, name);
    this.steps.push({ kind: 'file', path: name, before, after, mode: mode ?? planned?.mode, folder });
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
