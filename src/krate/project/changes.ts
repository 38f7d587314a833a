import type { Blobs } from '../../changes/blobs.js';
import { FileChanges, type FileStep } from '../../changes/file-steps.js';
import { OvertakenError, ToolError } from '../../common/errors.js';
import { type Splice, spliced } from '../source/splice.js';
import { decodeText, encodeLike } from '../../workspace/text-file.js';
import type { Sources } from './sources.js';

const BULK_FILES = 100;

/** The steps of one change to a Krate project. The gates judge them as a whole, once they are all there. */
export class ProjectChanges extends FileChanges {
  /** For each moved file, the path that it had before the change. */
  private readonly origins = new Map<string, string>();

  constructor(
    readonly before: Sources,
    private readonly contents: Blobs,
  ) {
    super(before.project.workspace, contents);
  }

  /** A folder that a move leaves empty goes too. */
  override get steps(): FileStep[] {
    const moves = this.moves();
    const steps = super.steps;
    const bulk = steps.length >= BULK_FILES || undefined;
    return steps.map((step) => {
      const movedTo = moves.get(step.path);
      const folder = movedTo && !step.after ? /^[^/]+(?=\/)/.exec(step.path)?.[0] : step.folder;
      return { ...step, folder, movedFrom: this.origins.get(step.path), movedTo, bulk };
    });
  }

  /** The new path of each moved file. */
  moves(): Map<string, string> {
    return new Map([...this.origins].map(([to, from]) => [from, to]));
  }

  /** The project as the steps so far would leave it. */
  after(): Promise<Sources> {
    return this.before.after(super.steps, this.contents);
  }

  /** A file's text as the steps so far would leave it, and as a caller would see it: masked. */
  text(path: string): string | undefined {
    const bytes = this.current(path);
    return bytes && this.before.project.masking().text(decodeText(bytes, path));
  }

  /** Takes text that may hold the marks of `text`. */
  override async write(path: string, text: string): Promise<void> {
    const original = this.current(path);
    const former = original ? decodeText(original, path) : '';
    const bytes = encodeLike(original, this.before.project.masking().restore(path, former, text));
    decodeText(bytes, path);
    this.writeBytes(path, bytes);
  }

  /** Replaces stretches of a file whose text was `text` when they were found. */
  splice(path: string, text: string, splices: Splice[]): void {
    if (splices.length === 0) return;
    const stored = this.followerAt(path)?.toString();
    const mark = stored?.startsWith('\uFEFF') ? '\uFEFF' : '';
    if (stored !== mark + text) throw new OvertakenError(path);
    this.writeBytes(path, Buffer.from(mark + spliced(text, splices)));
  }

  override moveAll(moves: [from: string, to: string][]): void {
    super.moveAll(moves);
    const names = moves.map(([from, to]) => [this.nameOf(from), this.nameOf(to)] as const);
    const origins = names.map(([from]) => this.origins.get(from) ?? from);
    for (const [from] of names) this.origins.delete(from);
    for (const [index, [, to]] of names.entries())
      if (origins[index] !== to && this.before.has(origins[index]!)) this.origins.set(to, origins[index]!);
  }

  private followerAt(path: string): Buffer | undefined {
    try {
      return this.current(path);
    } catch (error) {
      if (error instanceof ToolError)
        error.message = `${path} refers to what moves, and would have to follow. ${error.message}`;
      throw error;
    }
  }

  /** Deletes a file for good, also one that this change has moved. */
  remove(path: string): void {
    this.delete(path);
    this.origins.delete(this.nameOf(path));
  }
}
