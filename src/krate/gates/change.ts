import type { Blobs } from '../../changes/blobs.js';
import type { FileStep } from '../../changes/file-steps.js';
import { firstFew } from '../../common/paging.js';
import type { Sources } from '../project/sources.js';
import { differInPathsOnly } from '../source/imports.js';
import { SCRIPT_FILE } from '../source/syntax.js';

const FILES_NAMED = 3;

export interface WrittenFile {
  path: string;
  text: string;
  /** The file before the change, at its old path if it is moved. */
  former?: { path: string; text: string };
  /** True for a script in which a move has only rewritten paths. Thousands of them need no parsing. */
  onlyFollows: boolean;
}

/** The project before and after a change. */
export interface Change {
  before: Sources;
  after: Sources;
  steps: FileStep[];
  /** The text files that it creates or replaces. */
  written: Map<string, WrittenFile>;
  hasMoves: boolean;
  /** Where a file of the project ends up. */
  moved(this: void, path: string): string;
  /** Where a file was. */
  origin(this: void, path: string): string;
}

export async function changeOf(before: Sources, steps: FileStep[], blobs: Blobs): Promise<Change> {
  const after = await before.after(steps, blobs);
  const origins = new Map(steps.flatMap(({ path, movedFrom }) => (movedFrom ? [[path, movedFrom]] : [])));
  const moves = new Map([...origins].map(([to, from]) => [from, to]));
  const origin = (path: string): string => origins.get(path) ?? path;
  const language = (path: string): string => path.slice(path.lastIndexOf('.'));
  const written = new Map<string, WrittenFile>();
  for (const { path } of steps) {
    const [text, formerText] = [after.text(path), before.text(origin(path))];
    if (text === undefined) continue;
    const former = formerText === undefined ? undefined : { path: origin(path), text: formerText };
    const isSameScript = former && SCRIPT_FILE.test(path) && language(path) === language(former.path);
    const onlyFollows = Boolean(moves.size > 0 && isSameScript && differInPathsOnly(former.text, text));
    written.set(path, { path, text, former, onlyFollows });
  }
  return {
    before,
    after,
    steps,
    written,
    hasMoves: moves.size > 0,
    moved: (path) => moves.get(path) ?? path,
    origin,
  };
}

/** One sentence for each problem, with the first few of the files or routes that have it. */
export class Problems {
  private readonly places = new Map<string, Set<string>>();

  /** `problem` holds "{}" where the places go. */
  add(problem: string, place: string): void {
    this.places.set(problem, (this.places.get(problem) ?? new Set<string>()).add(place));
  }

  sentences(): string[] {
    return [...this.places].map(([problem, places]) =>
      problem.replace('{}', () =>
        firstFew([...places], FILES_NAMED)!
          .join(', ')
          .replace(/, and (?=\d+ more$)/, ' and '),
      ),
    );
  }
}
