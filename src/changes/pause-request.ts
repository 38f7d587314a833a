import { readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { unlessMissing } from '../common/files.js';
import { isRunning } from './lock-claim.js';

const PAUSE_MS = 60_000;

/**
 * Asks a running change to pause for an undo. It is a file, because another process may be running the
 * change. It lapses after a minute or with its process, so a change that nobody takes back goes on.
 */
export class PauseRequests {
  constructor(private readonly stateFolder: string) {}

  make(id: string): void {
    writeFileSync(this.fileOf(id), String(process.pid), { mode: 0o600 });
  }

  holds(id: string): boolean {
    const made = statSync(this.fileOf(id), { throwIfNoEntry: false })?.mtimeMs;
    if (made === undefined || Date.now() - made > PAUSE_MS) return false;
    // The file is empty for an instant while it is renewed.
    const pid = Number(unlessMissing(() => readFileSync(this.fileOf(id), 'utf8')));
    return !pid || isRunning(pid);
  }

  withdraw(id: string): void {
    rmSync(this.fileOf(id), { force: true });
  }

  private fileOf(id: string): string {
    return join(this.stateFolder, `pause-${id}`);
  }
}
