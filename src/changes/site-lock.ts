import { mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { errnoOf, ToolError } from '../common/errors.js';

const LONGEST_WAIT_MS = 120_000;
const RETRY_MS = 20;

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return errnoOf(error) === 'EPERM';
  }
}

/**
 * Lets one change at a time touch a site, across calls and across servers. A server claims the lock with a
 * file named after its process and holds it if no living process has a claim too. Lock libraries wait out a
 * timeout after `kill -9`; a dead process's claim is void at once.
 */
export class SiteLock {
  private queue: Promise<unknown> = Promise.resolve();
  private readonly folder: string;
  private readonly claim: string;

  constructor(siteFolder: string) {
    this.folder = join(siteFolder, 'lock');
    this.claim = join(this.folder, String(process.pid));
  }

  hold<T>(signal: AbortSignal, work: () => Promise<T>): Promise<T> {
    const turn = this.queue.then(async () => {
      await this.acquire(signal);
      try {
        return await work();
      } finally {
        rmSync(this.claim, { force: true });
      }
    });
    this.queue = turn.catch(() => {});
    return turn;
  }

  /** Resolves when the changes that are under way or queued have ended. */
  async idle(): Promise<void> {
    await this.queue;
  }

  private async acquire(signal: AbortSignal): Promise<void> {
    mkdirSync(this.folder, { recursive: true, mode: 0o700 });
    const deadline = Date.now() + LONGEST_WAIT_MS;
    for (;;) {
      signal.throwIfAborted();
      writeFileSync(this.claim, '', { mode: 0o600 });
      const rival = this.livingRival();
      if (!rival) return;
      rmSync(this.claim);
      if (Date.now() > deadline) {
        throw new ToolError(
          'CONFLICT',
          `Process ${rival} is still changing this site. If it is no Sitewright, delete ${join(this.folder, rival)}.`,
        );
      }
      await sleep(RETRY_MS * (0.5 + Math.random()));
    }
  }

  private livingRival(): string | undefined {
    for (const name of readdirSync(this.folder)) {
      if (name === String(process.pid) || !/^\d+$/.test(name)) continue;
      if (isRunning(Number(name))) return name;
      rmSync(join(this.folder, name), { force: true });
    }
    return undefined;
  }
}
