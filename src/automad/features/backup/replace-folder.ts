import { chmodSync, existsSync, mkdirSync, readdirSync, renameSync, rmSync, statSync } from 'node:fs';
import { rmdir } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { SiteLock } from '../../../changes/site-lock.js';
import type { Call } from '../../../common/call.js';
import { makeFolder } from '../../../workspace/atomic-write.js';
import { MARKER_FILE } from '../sync/backup-marker.js';

const OWN_ENTRIES = ['pages', 'shared', MARKER_FILE];

/** Puts a new backup in the place of the last one, so that the path holds one of the two whole, or nothing. */
export class BackupFolder {
  /** Where the new one is written. */
  readonly next: string;
  private readonly retired: string;
  /** Beside the backup, so that a rename leads from one to the other. */
  private readonly workshop: string;

  constructor(readonly path: string) {
    this.workshop = join(dirname(path), `.${basename(path)}.sitewright`);
    this.next = join(this.workshop, 'new');
    this.retired = join(this.workshop, 'old');
  }

  /** Runs one backup at a time, once what a crash has left is put right. */
  async use<T>(call: Call, work: () => Promise<T>): Promise<T> {
    makeFolder(dirname(this.path));
    try {
      return await new SiteLock(this.workshop, []).hold(call.signal, async () => {
        this.tidy();
        return work().finally(() => this.tidy());
      });
    } finally {
      // It is not empty while another backup waits for its turn.
      await rmdir(this.workshop).catch(() => {});
    }
  }

  /** It holds private pages, so a first backup is for its owner alone. */
  begin(): void {
    mkdirSync(this.next, { mode: 0o700 });
    if (existsSync(this.path)) chmodSync(this.next, statSync(this.path).mode);
  }

  /** With `keepAs`, the last backup's content stays under that path. */
  swap(keepAs: string | undefined): void {
    const former = keepAs ?? this.retired;
    const exists = existsSync(this.path);
    if (exists) renameSync(this.path, former);
    renameSync(this.next, this.path);
    if (exists) this.takeOver(former);
  }

  /** What people have put beside the content, such as .git or an Automad, stays in the folder. */
  private takeOver(former: string): void {
    for (const name of readdirSync(former))
      if (!OWN_ENTRIES.includes(name)) renameSync(join(former, name), join(this.path, name));
  }

  private tidy(): void {
    if (existsSync(this.retired) && !existsSync(this.path)) renameSync(this.retired, this.path);
    if (existsSync(this.retired)) this.takeOver(this.retired);
    for (const folder of [this.next, this.retired]) rmSync(folder, { recursive: true, force: true });
  }
}
