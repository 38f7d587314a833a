import { scryptSync } from 'node:crypto';
import { mkdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { UnreachableError } from '../../../common/errors.js';
import type { LiveSource } from '../../model/settings.js';

/** Automad counts failures for 10 minutes and locks for 15, so one try in this time never locks anyone out. */
const REMEMBERED_MS = 15 * 60 * 1000;

/** Remembers, across restarts, that the site rejected these credentials. */
export class RejectedLogin {
  private readonly file: string;

  constructor(
    private readonly source: LiveSource,
    private readonly stateFolder: string,
  ) {
    this.file = join(stateFolder, 'rejected-login');
  }

  throwIfRejected(): void {
    const stats = statSync(this.file, { throwIfNoEntry: false });
    if (!stats || Date.now() - stats.mtimeMs > REMEMBERED_MS) return;
    const [fingerprint, message = ''] = readFileSync(this.file, 'utf8').split('\n');
    if (fingerprint === this.fingerprint()) throw new UnreachableError('AUTH', message);
  }

  remember(problem: string): UnreachableError {
    const message = `${problem} These credentials are not tried again for 15 minutes, because five failures lock the account.`;
    mkdirSync(this.stateFolder, { recursive: true, mode: 0o700 });
    writeFileSync(this.file, `${this.fingerprint()}\n${message}`, { mode: 0o600 });
    return new UnreachableError('AUTH', message);
  }

  private fingerprint(): string {
    const { url, user, password, totpSecret } = this.source;
    return scryptSync(JSON.stringify([user, password, totpSecret]), url, 16).toString('hex');
  }
}
