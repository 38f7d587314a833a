import { mkdirSync, readFileSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { type BlobId, blobIdOf } from '../../changes/blobs.js';
import type { Step } from '../../changes/plan.js';
import { unlessMissing } from '../../common/files.js';
import { writeAtomically } from '../../workspace/atomic-write.js';
import type { SiteStepKind } from './site-step.js';

/** What Sitewright keeps about a site beside its journal, such as the state of a sync. */
export interface Records {
  get(name: string): Buffer | undefined;
  /** Undefined removes it. */
  set(name: string, content: Buffer | undefined): void;
}

/** Writes a record as part of a change, so that it is staged, recovered and undone with it. */
export interface RecordStep extends Step {
  kind: 'record';
  name: string;
  /** What a person is told that it is. */
  about: string;
  before: BlobId | null;
  after: BlobId | null;
}

export function storedRecords(stateFolder: string): Records {
  const fileOf = (name: string): string => join(stateFolder, 'records', name);
  return {
    get: (name) => unlessMissing(() => readFileSync(fileOf(name))),
    set(name, content) {
      if (!content) return rmSync(fileOf(name), { force: true });
      mkdirSync(dirname(fileOf(name)), { recursive: true, mode: 0o700 });
      writeAtomically(fileOf(name), content, { mode: 0o600 });
    },
  };
}

/** For an overlay: what is set stays in memory. */
export function overlaidRecords(base: Records): Records {
  const own = new Map<string, Buffer | undefined>();
  return {
    get: (name) => (own.has(name) ? own.get(name) : base.get(name)),
    set: (name, content) => void own.set(name, content),
  };
}

export function recordId(records: Records, name: string): BlobId | null {
  const content = records.get(name);
  return content ? blobIdOf(content) : null;
}

export function recordStepKind(records: Records): SiteStepKind<RecordStep> {
  return {
    async apply(step, { blobs }) {
      records.set(step.name, step.after ? blobs.get(step.after) : undefined);
      return step;
    },
    async inspect({ name, before, after }) {
      const actual = recordId(records, name);
      return actual === after ? 'after' : actual === before ? 'before' : 'changed';
    },
    invert: (step): RecordStep => ({ ...step, before: step.after, after: step.before }),
    async rehearse(step, scene) {
      await scene.show(step);
      return { step };
    },
    keepContent({ name }, blobs) {
      const content = records.get(name);
      if (content) blobs.add(content);
    },
    subject: ({ about }) => about,
    diff: () => [],
  };
}
