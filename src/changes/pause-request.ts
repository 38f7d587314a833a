import { rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { CONFIRMATION_LIFETIME_MS } from './confirmations.js';

/**
 * Asks a running change to pause for an undo. It is a file, because another process may be running the
 * change. It lapses with the undo's confirmation, so a change that nobody takes back goes on.
 */
export class PauseRequests {
  constructor(private readonly stateFolder: string) {}

  make(id: string): void {
    writeFileSync(this.fileOf(id), '', { mode: 0o600 });
  }

  holds(id: string): boolean {
    const made = statSync(this.fileOf(id), { throwIfNoEntry: false })?.mtimeMs;
    return made !== undefined && Date.now() - made < CONFIRMATION_LIFETIME_MS;
  }

  withdraw(id: string): void {
    rmSync(this.fileOf(id), { force: true });
  }

  private fileOf(id: string): string {
    return join(this.stateFolder, `pause-${id}`);
  }
}
