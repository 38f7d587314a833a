import { mkdirSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { LOCAL_CALLER } from '../../common/call.js';
import { unlessMissing } from '../../common/files.js';
import { hashOf } from '../../common/hash.js';
import { writeAtomically } from '../../workspace/atomic-write.js';
import { contentOf, type DocumentRef, type Fields, HIDDEN, type Versions } from '../model/document.js';

const KEPT_DRAFTS = 1000;

interface OwnDraft extends Pick<Versions, 'published'> {
  by: string;
}

/**
 * The drafts that hold the work of one caller alone, each with the published version behind it. A draft is
 * known by its content, so any edit in the dashboard makes it someone else's.
 */
export class OwnDrafts {
  private readonly folder: string;

  constructor(stateFolder: string) {
    this.folder = join(stateFolder, 'drafts');
  }

  /** The published version is known only while the page is where it was: another page may have the same draft. */
  find(ref: DocumentRef, draft: Fields): OwnDraft | undefined {
    const text = unlessMissing(() => readFileSync(this.fileOf(draft), 'utf8'));
    if (text === undefined) return undefined;
    const noted = JSON.parse(text) as Partial<OwnDraft> & { ref: DocumentRef };
    // Format 1 of the journal named no caller.
    return { by: noted.by ?? LOCAL_CALLER, published: (noted.ref === ref && noted.published) || HIDDEN };
  }

  add(ref: DocumentRef, draft: Fields, { by, published }: OwnDraft): void {
    mkdirSync(this.folder, { recursive: true, mode: 0o700 });
    writeAtomically(this.fileOf(draft), JSON.stringify({ ref, by, published }), { mode: 0o600 });
    const files = readdirSync(this.folder).map((name) => join(this.folder, name));
    if (files.length <= KEPT_DRAFTS) return;
    const oldestFirst = files
      .map((file) => ({ file, time: statSync(file).mtimeMs }))
      .sort((a, b) => a.time - b.time);
    for (const { file } of oldestFirst.slice(0, KEPT_DRAFTS / 10)) rmSync(file);
  }

  private fileOf(draft: Fields): string {
    return join(this.folder, hashOf(contentOf(draft)));
  }
}
