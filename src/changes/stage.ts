import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { ToolError } from '../common/errors.js';
import { unlessMissing } from '../common/files.js';
import { sha256 } from '../common/hash.js';
import { didYouMean } from '../common/near-matches.js';
import { unfinishedPathIn, writeAtomically } from '../workspace/atomic-write.js';
import { blobIdsIn, type Blobs } from './blobs.js';
import { type Change, type Journal, JOURNAL_FORMAT, type JournalledStep, type Progress } from './journal.js';
import type { ChangeLog } from './ledger.js';
import type { Step, StepKind } from './plan.js';
import type { Extract, Picker } from './step-extracts.js';

export const STAGE_FORMAT = 1;
const NAME = /^[\p{L}\p{N}][\p{L}\p{M}\p{N} ._-]{0,63}$/u;
const PRIVATE = { mode: 0o600 };

/** An overlap with the site that a caller has been told of, as hashes. */
export interface ReportedOverlap {
  /** Of the place and what the site had there. */
  place: string;
  /** Of what the stage had there. */
  staged: string;
}

type ChangeAbout = Pick<Change, 'action' | 'summary' | 'caller' | 'undoes' | 'inPart'>;

/** Its `format` is that of the journal, whose steps it holds. */
export interface StagedChange extends ChangeAbout, Pick<Change, 'format' | 'id' | 'time'> {
  steps: Step[];
}

/** Changes that lie on top of others, in memory. To an undo or a history, they are the newest of the journal. */
export class StageLog implements ChangeLog {
  readonly changes: StagedChange[] = [];
  /** What these changes have made of `undoneBy`, in their own records and in those below. */
  private readonly undoneBy = new Map<string, string | undefined>();

  constructor(
    private readonly below: ChangeLog,
    private readonly idPrefix: string,
  ) {}

  add(about: ChangeAbout, steps: Step[]): void {
    const id = `${this.idPrefix}${this.changes.length + 1}`;
    this.append({ format: JOURNAL_FORMAT, id, time: new Date().toISOString(), ...about, steps });
  }

  ownSteps(): Step[] {
    return this.changes.flatMap(({ steps }) => steps);
  }

  reported(): ReportedOverlap[] {
    return [];
  }

  *newestFirst(): Generator<Change> {
    for (const { id } of this.changes.toReversed()) yield this.find(id)!;
    for (const change of this.below.newestFirst()) yield this.asUndone(change);
  }

  find(id: string): Change | undefined {
    const { steps, ...own } = this.own(id) ?? { steps: undefined };
    const change = steps
      ? ({ ...own, status: 'applied', blobs: [], blobsForUndo: [] } as Change)
      : this.below.find(id);
    return change && this.asUndone(change);
  }

  steps(change: Change): JournalledStep[] {
    return this.own(change.id)?.steps.map((step) => ({ status: 'done', step })) ?? this.below.steps(change);
  }

  extracts<T>(change: Change, pick: Picker<T>): Extract<T>[] {
    const own = this.own(change.id)?.steps.flatMap((step, index): Extract<T>[] => {
      const value = pick(step);
      return value === undefined ? [] : [{ index, status: 'done', value }];
    });
    return own ?? this.below.extracts(change, pick);
  }

  doneSteps(change: Change): Step[] {
    return this.own(change.id)?.steps ?? this.below.doneSteps(change);
  }

  progress(change: Change): Progress {
    return this.below.progress(change);
  }

  /** What happens in a stage leaves the journal as it is. */
  save(): void {}

  protected append(change: StagedChange): void {
    this.changes.push(change);
    const undone = change.undoes && this.find(change.undoes);
    if (!undone) return;
    this.undoneBy.set(undone.id, change.id);
    if (undone.undoes && !change.inPart) this.undoneBy.set(undone.undoes, undefined);
  }

  private own(id: string): StagedChange | undefined {
    const change = this.changes[Number(id.slice(this.idPrefix.length)) - 1];
    return change?.id === id ? change : undefined;
  }

  private asUndone(change: Change): Change {
    return this.undoneBy.has(change.id) ? { ...change, undoneBy: this.undoneBy.get(change.id) } : change;
  }
}

function readJson<T>(file: string): T | undefined {
  const text = unlessMissing(() => readFileSync(file, 'utf8'));
  return text === undefined ? undefined : (JSON.parse(text) as T);
}

function stagesFolder(journal: Pick<Journal, 'folder'>): string {
  return join(journal.folder, 'stages');
}

function folderOf(journal: Pick<Journal, 'folder'>, name: string): string {
  return join(stagesFolder(journal), sha256(name.normalize().toLowerCase()).slice(0, 16));
}

/** A named stage, with a file for each of its changes. Writers hold the site's lock; readers need none. */
export class Stage extends StageLog {
  /** As it was first written. Letter case does not tell two stages apart. */
  readonly name: string;
  private readonly folder: string;
  private stored = 0;

  /** A stage that nothing has been written to is empty. */
  constructor(
    private readonly journal: Journal,
    name: string,
  ) {
    super(journal, 's');
    if (!NAME.test(name))
      throw new ToolError(
        'VALIDATION',
        `${JSON.stringify(name.slice(0, 80))} cannot name a stage. Use up to 64 letters, digits, spaces, dots and dashes, such as spring-launch.`,
      );
    this.folder = folderOf(journal, name);
    const about = readJson<{ format: number; name: string }>(join(this.folder, 'stage.json'));
    this.name = about?.name ?? name.normalize();
    for (let change; (change = readJson<StagedChange>(this.fileOf(this.stored))); this.stored++) {
      if ((about?.format ?? 0) > STAGE_FORMAT || change.format > JOURNAL_FORMAT)
        throw new ToolError(
          'UNSUPPORTED',
          `A newer Sitewright wrote the stage ${this.name}. Upgrade to open it.`,
        );
      this.append({ ...change, steps: change.steps.map((step) => journal.upgrade(step, change.format)) });
    }
  }

  static names(journal: Journal): string[] {
    const folders = unlessMissing(() => readdirSync(stagesFolder(journal))) ?? [];
    return folders
      .filter(
        (folder) => !folder.startsWith('.') && existsSync(join(stagesFolder(journal), folder, 's1.json')),
      )
      .flatMap(
        (folder) => readJson<{ name: string }>(join(stagesFolder(journal), folder, 'stage.json'))?.name ?? [],
      )
      .sort();
  }

  /** Throws NOT_FOUND for a stage that holds nothing. */
  static existing(journal: Journal, name: string): Stage {
    const stage = new Stage(journal, name);
    if (stage.changes.length > 0) return stage;
    const names = Stage.names(journal);
    const hint =
      didYouMean(name, names) ||
      (names.length > 0 ? ` Open stages: ${names.join(', ')}.` : ' A write with stage opens one.');
    throw new ToolError('NOT_FOUND', `No stage "${name}".${hint}`);
  }

  /** Where the files that its steps name are. */
  get blobsFolder(): string {
    return join(this.folder, 'blobs');
  }

  /** Stores the changes that have been added. Each comes last, in one write, so it is there whole or not at all. */
  store(blobs: Blobs): void {
    for (; this.stored < this.changes.length; this.stored++) {
      const change = this.changes[this.stored]!;
      mkdirSync(this.blobsFolder, { recursive: true, mode: 0o700 });
      if (this.stored === 0)
        writeAtomically(
          join(this.folder, 'stage.json'),
          JSON.stringify({ format: STAGE_FORMAT, name: this.name }),
          PRIVATE,
        );
      blobs.copyTo(this.blobsFolder, blobIdsIn(change.steps));
      writeAtomically(this.fileOf(this.stored), JSON.stringify(change), PRIVATE);
    }
  }

  override reported(): ReportedOverlap[] {
    return readJson<ReportedOverlap[]>(join(this.folder, 'reported.json')) ?? [];
  }

  report(overlaps: ReportedOverlap[]): void {
    const known = this.reported();
    const added = overlaps.filter(({ place }) => !known.some((other) => other.place === place));
    if (added.length === 0) return;
    unlessMissing(() =>
      writeAtomically(join(this.folder, 'reported.json'), JSON.stringify([...known, ...added]), PRIVATE),
    );
  }

  remove(): void {
    removeStage(this.journal, this.name);
  }

  private fileOf(index: number): string {
    return join(this.folder, `s${index + 1}.json`);
  }
}

function removeStage(journal: Pick<Journal, 'folder'>, name: string): void {
  const folder = folderOf(journal, name);
  const doomed = unfinishedPathIn(dirname(folder));
  unlessMissing(() => renameSync(folder, doomed));
  rmSync(doomed, { recursive: true, force: true });
}

/** Ends a stage as the last step of its release, so that a release which a restart finishes ends it too. */
export interface StageEndStep extends Step {
  kind: 'stage-end';
  stage: string;
  follows: true;
}

export function stageEndStepKind(stateFolder: string): StepKind<StageEndStep> {
  const journal = { folder: stateFolder };
  return {
    async apply(step) {
      removeStage(journal, step.stage);
      return step;
    },
    inspect: async ({ stage }) => (existsSync(folderOf(journal, stage)) ? 'before' : 'after'),
    invert: (step) => step,
    subject: ({ stage }) => `stage ${stage}`,
    diff: () => [],
  };
}
