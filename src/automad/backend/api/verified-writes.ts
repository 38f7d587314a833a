import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { OvertakenError, SettledError, ToolError } from '../../../common/errors.js';
import {
  currentFields,
  type Document,
  documentOf,
  type DocumentRef,
  type Fields,
  hashWithoutSlug,
  HIDDEN,
  isPage,
  matchesVersions,
  readable,
  sameContent,
  samePublished,
  type Versions,
} from '../../model/document.js';
import { lockHandleOf } from '../../model/edit-lock.js';
import { lastSegment } from '../../model/page-urls.js';
import type { ApiDocuments } from './documents.js';
import { LockRefusal } from './envelope.js';
import { type ApiSession, HEAD_START_MS } from './session.js';

/** How long a read stays good for a write. The lock covers that time, but not against writers that ignore it. */
const TRUSTED_MS = 3000;
const TRIES = 4;
const REFUSED = Symbol('refused');

function unlessRefused<T>(request: Promise<T>): Promise<T | typeof REFUSED> {
  return request.catch((error: unknown) => {
    if (error instanceof LockRefusal) return REFUSED;
    throw error;
  });
}

function holds(document: Document, fields: Fields): boolean {
  return hashWithoutSlug(document.fields) === hashWithoutSlug(fields);
}

/**
 * The API cannot take a page's first publication back, but a private page is as hidden from visitors. The mark keeps
 * it unlike any draft, which Automad would drop.
 */
function placeholderFor(fields: Fields, slug: string): Fields {
  return { ...fields, slug, private: true, neverPublished: 'true' };
}

function notStored(ref: DocumentRef): ToolError {
  return new ToolError(
    'FORBIDDEN',
    `Automad reported success, but did not store ${ref}. Check that PHP may write its data file and that the disk has room.`,
  );
}

function savedOver(ref: DocumentRef): SettledError {
  return new SettledError(
    'CONFLICT',
    `Someone else saved ${ref} right after us, so nothing was published. What they saved is kept, and may or may not include this edit: get it before repeating the edit.`,
  );
}

/**
 * Automad has no conditional save, but refuses a request that names an edit lock which someone else has taken since.
 * So each write takes the lock, compares, names the lock, and is read back.
 */
export class VerifiedWrites {
  private readonly instanceId = randomUUID();
  /** The documents whose lock we took last, as far as we know, with how they were then. */
  private readonly claims = new Map<DocumentRef, { document: Document | undefined; time: number }>();

  constructor(
    private readonly session: ApiSession,
    private readonly documents: ApiDocuments,
  ) {}

  /** Takes a document's lock and reads it, in one round trip unless the read arrives first. */
  async claim(ref: DocumentRef, besideWrite?: boolean): Promise<Document | undefined> {
    const lock = { setLockHandle: lockHandleOf(ref), setInstanceId: this.instanceId };
    for (let tries = 0; tries < TRIES; tries++) {
      const [, early] = await Promise.all([
        this.session.read('edit-lock/set', lock, besideWrite),
        sleep(HEAD_START_MS).then(() => this.look(ref, besideWrite)),
      ]);
      const document = early === REFUSED ? await this.look(ref) : early;
      if (document !== REFUSED) return this.note(ref, document);
    }
    throw new OvertakenError(ref);
  }

  /** A move or a restore can change any document. */
  forget(): void {
    this.claims.clear();
  }

  /** Nobody knows of a page that has just been added, so its first save need not compare. */
  async fill(ref: DocumentRef, to: Versions, checkedLater?: boolean): Promise<DocumentRef> {
    const fields = readable(to.published) ?? currentFields(to);
    const saving = this.documents.save(ref, fields);
    if (checkedLater && !(to.draft && to.published))
      return saving.then(() => (to.draft ? ref : this.documents.publish(ref, {})));
    const [, early] = await this.session.followedBy(saving, () => this.claim(ref, true));
    const saved = early && holds(early, fields) ? early : await this.claim(ref);
    if (!saved || !holds(saved, fields)) throw savedOver(ref);
    return this.write(ref, { draft: saved.draft }, to);
  }

  async write(ref: DocumentRef, from: Versions, to: Versions, name?: string): Promise<DocumentRef> {
    let at = ref;
    let current = from;
    if (to.published !== HIDDEN && (!samePublished(from, to) || name)) {
      const fields = to.published ?? placeholderFor(currentFields(to), name ?? lastSegment(ref));
      const arrived = await this.publish(ref, from, fields, name !== undefined);
      at = arrived.at;
      current = { published: arrived.fields };
      if (!holds(documentOf(current), fields)) await this.takeBack(at, arrived.fields, from);
    }
    if (!sameContent(current.draft, to.draft)) await this.setDraft(at, current, to.draft);
    return at;
  }

  private lockOf(ref: DocumentRef): Fields {
    return { lockHandle: lockHandleOf(ref), instanceId: this.instanceId };
  }

  private look(ref: DocumentRef, besideWrite?: boolean): Promise<Document | undefined | typeof REFUSED> {
    return unlessRefused(this.documents.look(ref, this.lockOf(ref), besideWrite));
  }

  private note(ref: DocumentRef, document: Document | undefined): Document | undefined {
    for (const [other, { time }] of this.claims)
      if (Date.now() - time > TRUSTED_MS) this.claims.delete(other);
    this.claims.set(ref, { document, time: Date.now() });
    return document;
  }

  /** Sends one write, if the document is as `expected`. Losing the lock in between only means comparing again. */
  private async ifUnchanged<T>(
    ref: DocumentRef,
    expected: Versions,
    send: (lock: Fields) => Promise<T>,
    otherwise: Error = new OvertakenError(ref),
  ): Promise<T> {
    for (let tries = 0; tries < TRIES; tries++) {
      const claim = this.claims.get(ref);
      const isGood =
        claim && Date.now() - claim.time < TRUSTED_MS && matchesVersions(claim.document, expected);
      if (!isGood && !matchesVersions(await this.claim(ref), expected)) throw otherwise;
      this.claims.delete(ref);
      const result = await unlessRefused(send(this.lockOf(ref)));
      if (result !== REFUSED) return result;
    }
    throw new OvertakenError(ref);
  }

  /** Saves a draft, or discards it, and returns what the site then holds. */
  private async setDraft(ref: DocumentRef, from: Versions, draft: Fields | undefined): Promise<Document> {
    const isDone = (document: Document): boolean => (draft ? holds(document, draft) : !document.draft);
    const wouldShow = !isDone(documentOf(from));
    const [, early] = await this.ifUnchanged(ref, from, (lock) =>
      this.session.followedBy(
        draft ? this.documents.save(ref, draft, lock) : this.documents.discard(ref, lock),
        async () => (wouldShow ? this.look(ref, true) : undefined),
      ),
    );
    const seen = early && early !== REFUSED && isDone(early) ? early : await this.look(ref);
    const document = seen === REFUSED ? await this.claim(ref) : this.note(ref, seen);
    if (document && isDone(document)) return document;
    throw matchesVersions(document, from) && seen !== REFUSED ? notStored(ref) : savedOver(ref);
  }

  /** Returns where the document is afterwards, and what went live. */
  private async publish(
    ref: DocumentRef,
    from: Versions,
    fields: Fields,
    renames: boolean,
  ): Promise<{ at: DocumentRef; fields: Fields }> {
    const slugIsSafe = !isPage(ref) || this.documents.pinnedDrafts.has(ref);
    const saves = !slugIsSafe || !sameContent(from.draft, fields);
    const waiting = saves ? await this.setDraft(ref, from, fields) : from;
    const [at, early] = await this.ifUnchanged(
      ref,
      waiting,
      (lock) =>
        this.session.followedBy(this.documents.publish(ref, lock), async () =>
          renames ? undefined : this.look(ref, true),
        ),
      saves ? savedOver(ref) : undefined,
    );
    if (renames || at !== ref) this.forget();
    const isAfter = at === ref && waiting.draft && early !== REFUSED && early && !early.draft;
    const seen = isAfter ? early : at === ref ? await this.look(ref) : await this.claim(at);
    // Whoever has taken the lock since can only have saved after the publish.
    const document = seen === REFUSED ? await this.documents.look(at) : this.note(at, seen);
    if (document?.draft && holds(document, fields)) throw notStored(at);
    return { at, fields: seen !== REFUSED && document && !document.draft ? document.fields : fields };
  }

  /** A writer that ignores the lock has saved just ahead of our publish, which has put their draft live. */
  private async takeBack(ref: DocumentRef, theirs: Fields, before: Versions): Promise<never> {
    const cause = `Someone else saved a draft of ${ref} just as it was being published, and that draft went live`;
    if (before.published === HIDDEN)
      throw new SettledError('CONFLICT', `${cause}. Get it, and check what visitors see.`);
    const { slug } = theirs;
    const old = before.published && { ...before.published, slug };
    await this.write(ref, { published: theirs }, { published: old, draft: theirs });
    throw new SettledError(
      'CONFLICT',
      `${cause} for a moment. It is a draft again, and may or may not include this edit: get it before repeating the edit.`,
    );
  }
}
