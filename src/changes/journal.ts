import {
  appendFileSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { LOCAL_CALLER } from '../common/call.js';
import { type ErrorBody, ToolError } from '../common/errors.js';
import { readFrom, unlessMissing } from '../common/files.js';
import { writeAtomically } from '../workspace/atomic-write.js';
import { BlobPacks } from './blob-packs.js';
import { blobFileName, type BlobId, blobIdsIn, Blobs, blobsForUndo } from './blobs.js';
import { type Eviction, evictionFor } from './file-budget.js';
import type { Step } from './plan.js';
import { hasChangeInFlight, inFlightFile } from './state-folder.js';
import { type Extract, type Picker, StepExtracts } from './step-extracts.js';

export const JOURNAL_FORMAT = 2;
/** Files have a budget of their own, so that a few videos cannot push out months of edits. */
const KEPT = { changes: 1000, stepBytes: 512 * 1024 * 1024, fileBytes: 512 * 1024 * 1024 };
const PRUNE_EVERY_CHANGES = 50;
const PRUNE_EVERY_BYTES = 16 * 1024 * 1024;
const PRIVATE = { mode: 0o600 };

export type ChangeStatus = 'running' | 'applied' | 'partial' | 'failed';

export interface Change {
  format: number;
  id: string;
  time: string;
  action: string;
  summary: string;
  status: ChangeStatus;
  caller: string;
  /** The id that the call had before its change began. */
  ticket?: string;
  /** True when the steps stand alone, as in a batch. */
  independent?: boolean;
  irreversible?: string;
  /** Why it failed. */
  error?: string;
  undoes?: string;
  /** True for an undo that had to leave some of the steps in force. */
  inPart?: boolean;
  undoneBy?: string;
  /** True once an undo has found nothing of it left to take back. */
  spent?: boolean;
  blobs: BlobId[];
  /** Those of `blobs` that an undo needs. */
  blobsForUndo: BlobId[];
}

/** What is kept for a reply. It is written between the steps, so that listing changes need not read it. */
export interface Notes {
  /** What the preview said. */
  foreseen?: object;
  outcome?: { reply: object } | { error: ErrorBody };
}

export interface Progress {
  done: number;
  total: number;
}

/** Brings a step of an older format up to date. */
export type StepUpgrade = (step: Step, format: number) => Step;

export type StepStatus = 'planned' | 'started' | 'done' | 'failed' | 'reverted';

export interface JournalledStep {
  status: StepStatus;
  step: Step;
}

/** `step` is there when it is new, or has changed. */
export interface Mark {
  index: number;
  status: StepStatus;
  step?: Step;
}

/** The changes made to one site. Writers hold the site's lock; readers need none. */
export class Journal {
  private readonly changesFolder: string;
  private readonly blobsFolder: string;
  private readonly extracted = new StepExtracts((change, start) => this.marksFrom(change, start));
  private changesSincePruning = PRUNE_EVERY_CHANGES;
  private bytesSincePruning = 0;

  constructor(
    readonly folder: string,
    readonly upgrade: StepUpgrade = (step) => step,
    private readonly kept: typeof KEPT = KEPT,
  ) {
    this.changesFolder = join(folder, 'changes');
    this.blobsFolder = join(folder, 'blobs');
  }

  newBlobs(): Blobs {
    return new Blobs(this.blobsFolder);
  }

  /** What has to go so that the files of a new change fit. */
  evictionFor(steps: Step[], blobs: Blobs): Eviction {
    const incoming = { ids: blobIdsIn(steps), bytes: blobs.newBytes() };
    return evictionFor(incoming, this.blobsFolder, this.kept.fileBytes, () => [...this.newestFirst()]);
  }

  evict({ blobs }: Eviction): void {
    for (const id of blobs) rmSync(join(this.blobsFolder, blobFileName(id)), { force: true });
  }

  /** Puts a change on disk, whole, before any of it runs. */
  begin(
    about: Omit<Change, 'format' | 'id' | 'time' | 'status' | 'blobs' | 'blobsForUndo'>,
    steps: Step[],
    blobs: Blobs,
    notes: Notes = {},
  ): Change {
    for (const folder of [this.changesFolder, this.blobsFolder]) {
      mkdirSync(folder, { recursive: true, mode: 0o700 });
    }
    const change: Change = {
      format: JOURNAL_FORMAT,
      id: `c${(this.numbers()[0] ?? 0) + 1}`,
      time: new Date().toISOString(),
      status: 'running',
      blobs: blobIdsIn(steps),
      blobsForUndo: blobsForUndo(steps),
      ...about,
    };
    blobs.persist();
    writeAtomically(this.stepsFile(change.id), plannedLines(steps, notes), PRIVATE);
    writeFileSync(inFlightFile(this.folder), change.id, PRIVATE);
    this.save(change);
    return change;
  }

  /** Appends one step's progress. `step` is given when it differs from what the journal holds. */
  mark(id: string, index: number, status: StepStatus, step?: Step): void {
    // The leading newline keeps this line whole after one that a crash cut short.
    appendFileSync(this.stepsFile(id), `\n${JSON.stringify({ index, status, step })}`);
  }

  note(id: string, notes: Notes): void {
    appendFileSync(this.stepsFile(id), `\n${JSON.stringify({ notes })}`);
  }

  finish(change: Change, status: ChangeStatus): void {
    // A refused change must never be finished later, and removing its record works on a full disk too.
    if (status === 'failed') rmSync(this.changeFile(change.id), { force: true });
    this.save({ ...change, status });
    this.clearInFlight();
    this.changesSincePruning += 1;
    this.bytesSincePruning += this.sizeOf(change);
    if (this.changesSincePruning > PRUNE_EVERY_CHANGES || this.bytesSincePruning > PRUNE_EVERY_BYTES) {
      this.prune();
    }
  }

  save(change: Change): void {
    // Only the steps, which hold the content, wait for the disk: each wait costs milliseconds.
    writeAtomically(this.changeFile(change.id), JSON.stringify(change), { ...PRIVATE, fsync: false });
  }

  /** For the holder of the lock, who may clear a stale mark. */
  inFlight(): Change | undefined {
    const change = this.running();
    if (!change && hasChangeInFlight(this.folder)) this.clearInFlight();
    return change;
  }

  running(): Change | undefined {
    const id = unlessMissing(() => readFileSync(inFlightFile(this.folder), 'utf8'));
    const change = id === undefined ? undefined : this.find(id);
    return change?.status === 'running' ? change : undefined;
  }

  newest(matches: (change: Change) => boolean): Change | undefined {
    for (const change of this.newestFirst()) if (matches(change)) return change;
    return undefined;
  }

  withTicket(ticket: string): Change | undefined {
    return this.newest((change) => change.ticket === ticket);
  }

  find(id: string): Change | undefined {
    if (!/^c\d+$/.test(id)) return undefined;
    const text = unlessMissing(() => readFileSync(this.changeFile(id), 'utf8'));
    // A power cut can leave the file empty.
    const change = text ? (JSON.parse(text) as Change) : undefined;
    if (change && change.format > JOURNAL_FORMAT) {
      throw new ToolError(
        'UNSUPPORTED',
        `A newer Sitewright wrote change ${id}. Upgrade to read the journal.`,
      );
    }
    // Format 1 named no caller, and did not tell its files apart.
    return (
      change && {
        ...change,
        caller: change.caller ?? LOCAL_CALLER,
        blobsForUndo: change.blobsForUndo ?? change.blobs,
      }
    );
  }

  *newestFirst(): Generator<Change> {
    for (const number of this.numbers()) {
      const change = this.find(`c${number}`);
      if (change) yield change;
    }
  }

  steps(change: Change): JournalledStep[] {
    const steps: JournalledStep[] = [];
    for (const { index, status, step = steps[index]?.step } of this.marksFrom(change, 0).marks)
      if (step) steps[index] = { status, step };
    return steps;
  }

  /** Quicker than `steps`, for what is asked again and again. */
  extracts<T>(change: Change, pick: Picker<T>): Extract<T>[] {
    return this.extracted.of(change, pick);
  }

  /** The steps of a change that took effect. */
  doneSteps(change: Change): Step[] {
    return this.steps(change).flatMap(({ status, step }) => (status === 'done' ? step : []));
  }

  progress(change: Change): Progress {
    const steps = this.steps(change);
    const done = steps.filter(({ status }) => status === 'done' || status === 'failed').length;
    return { done, total: steps.length };
  }

  notes({ id }: Change): Notes {
    return Object.assign({}, ...this.lines(id).lines.map((entry) => 'notes' in entry && entry.notes));
  }

  /** What has been noted of a change's steps from byte `start` on. The next read goes on at `end`. */
  private marksFrom({ id, format }: Change, start: number): { marks: Mark[]; end: number } {
    const { lines, end } = this.lines(id, start);
    const marks = lines.flatMap((line) =>
      'notes' in line ? [] : { ...line, step: line.step && this.upgrade(line.step, format) },
    );
    return { marks, end };
  }

  private lines(id: string, start: number = 0): { lines: Line[]; end: number } {
    const bytes = readFrom(this.stepsFile(id), start);
    const lines = bytes.toString().split('\n').map(parseLine);
    // Another process may be in the middle of the last line.
    const end = start + (lines.at(-1) ? bytes.length : bytes.lastIndexOf('\n') + 1);
    return { lines: lines.filter((line) => line !== undefined), end };
  }

  private clearInFlight(): void {
    rmSync(inFlightFile(this.folder), { force: true });
  }

  private numbers(): number[] {
    const names = unlessMissing(() => readdirSync(this.changesFolder)) ?? [];
    return names
      .flatMap((name) => /^c(\d+)\.json$/.exec(name)?.[1] ?? [])
      .map(Number)
      .sort((a, b) => b - a);
  }

  private sizeOf({ id }: Change): number {
    return statSync(this.stepsFile(id), { throwIfNoEntry: false })?.size ?? 0;
  }

  /** Drops the oldest changes past the limits. The newest always stays, however large. */
  private prune(): void {
    const keptBlobs = new Set<string>();
    let count = 0;
    let bytes = 0;
    for (const change of this.newestFirst()) {
      count += 1;
      bytes += this.sizeOf(change);
      if (count === 1 || (count <= this.kept.changes && bytes <= this.kept.stepBytes)) {
        for (const id of change.blobs) keptBlobs.add(blobFileName(id));
      } else {
        this.extracted.forget(change);
        for (const file of [this.changeFile(change.id), this.stepsFile(change.id)])
          rmSync(file, { force: true });
      }
    }
    for (const name of new BlobPacks(this.blobsFolder).filesFor(keptBlobs)) keptBlobs.add(name);
    for (const name of readdirSync(this.blobsFolder)) {
      if (!keptBlobs.has(name)) rmSync(join(this.blobsFolder, name), { force: true });
    }
    this.changesSincePruning = 0;
    this.bytesSincePruning = 0;
  }

  private changeFile(id: string): string {
    return join(this.changesFolder, `${id}.json`);
  }

  private stepsFile(id: string): string {
    return join(this.changesFolder, `${id}.steps`);
  }
}

type Line = Mark | { notes: Notes };

function* plannedLines(steps: Step[], notes: Notes): Generator<string> {
  for (const [index, step] of steps.entries())
    yield `${JSON.stringify({ index, status: 'planned', step })}\n`;
  yield JSON.stringify({ notes });
}

function parseLine(line: string): Line | undefined {
  try {
    return JSON.parse(line);
  } catch {
    return undefined; // Blank, or cut short by a crash.
  }
}
