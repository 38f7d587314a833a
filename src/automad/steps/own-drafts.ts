import { mkdirSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { LOCAL_CALLER } from '../../common/call.js';
import { unlessMissing } from '../../common/files.js';
import { hashOf } from '../../common/hash.js';
import { writeAtomically } from '../../workspace/atomic-write.js';
import {
  contentOf,
  type DocumentRef,
  type Fields,
  HIDDEN,
  readable,
  textOf,
  type Versions,
} from '../model/document.js';

const FORMAT = 2;
const KEPT_DRAFTS = 1000;

interface OwnDraft extends Pick<Versions, 'published'> {
  by: string;
  /** The time stamp that the site gave the published version. Absent when that version is not known. */
  publishedAt?: string;
}

export interface DraftRecords {
  find(ref: DocumentRef, draft: Fields): OwnDraft | undefined;
  add(ref: DocumentRef, draft: Fields, own: OwnDraft): void;
}

/** For an overlay: what is added stays in memory. */
export function overlaidDrafts(base: DraftRecords): DraftRecords {
  const added = new Map<string, OwnDraft>();
  return {
    find: (ref, draft) => added.get(hashOf(contentOf(draft))) ?? base.find(ref, draft),
    add: (_ref, draft, own) => void added.set(hashOf(contentOf(draft)), own),
  };
}

/**
 * The drafts that hold the work of one caller alone, each with the published version behind it. A draft is
 * known by its content, so any edit in the dashboard makes it someone else's.
 */
export class OwnDrafts implements DraftRecords {
  private readonly folder: string;
  private added = 0;

  constructor(stateFolder: string) {
    this.folder = join(stateFolder, 'drafts');
  }

  /** The published version is known only while the page is where it was: another page may have the same draft. */
  find(ref: DocumentRef, draft: Fields): OwnDraft | undefined {
    const text = unlessMissing(() => readFileSync(this.fileOf(draft), 'utf8'));
    if (text === undefined) return undefined;
    const noted = JSON.parse(text) as Partial<OwnDraft> & { ref: DocumentRef };
    // Format 1 named no caller, and had only the time stamp in the published version.
    const {
      by = LOCAL_CALLER,
      published,
      publishedAt = textOf(readable(published)?.[':lastPublished']),
    } = noted;
    return noted.ref === ref && published !== HIDDEN ? { by, published, publishedAt } : { by };
  }

  add(ref: DocumentRef, draft: Fields, own: OwnDraft): void {
    mkdirSync(this.folder, { recursive: true, mode: 0o700 });
    writeAtomically(this.fileOf(draft), JSON.stringify({ format: FORMAT, ref, ...own }), { mode: 0o600 });
    if (this.added++ % (KEPT_DRAFTS / 20) > 0) return;
    const files = readdirSync(this.folder).map((name) => join(this.folder, name));
    if (files.length <= KEPT_DRAFTS) return;
    const oldestFirst = files
      .map((file) => ({ file, time: statSync(file).mtimeMs }))
      .sort((a, b) => a.time - b.time);
    for (const { file } of oldestFirst.slice(0, -KEPT_DRAFTS * 0.9)) rmSync(file);
  }

  private fileOf(draft: Fields): string {
    return join(this.folder, hashOf(contentOf(draft)));
  }
}
