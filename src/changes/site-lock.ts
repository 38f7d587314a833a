import { accessSync, constants, readdirSync, rmdirSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { errnoOf, ToolError } from '../common/errors.js';
import { clearUnfinished, makeCommonFolder } from '../workspace/atomic-write.js';
import { Claim, isAbandoned, isClaim } from './lock-claim.js';

const LONGEST_WAIT_MS = 120_000;
const RETRY_MS = 20;
const MOST_MISHAPS = 20;

/**
 * Lets one change at a time touch a site, across calls and across servers. A server puts a claim into the
 * lock's folder, and holds the lock if nobody else has one there. Lock libraries wait out a timeout after
 * `kill -9`; a dead process's claim is void at once.
 */
export class SiteLock {
  private queue: Promise<unknown> = Promise.resolve();
  private readonly folder: string;

  /** The lock lies in `home` while it is held. `written` are the folders that a crash may leave work in. */
  constructor(
    home: string,
    private readonly written: string[] = [home],
  ) {
    this.folder = join(home, '.sitewright-lock');
  }

  hold<T>(signal: AbortSignal, work: () => Promise<T>): Promise<T> {
    const turn = this.queue.then(async () => {
      const claim = await this.acquire(signal);
      try {
        return await work();
      } finally {
        claim.withdraw();
        this.removeIfEmpty();
      }
    });
    this.queue = turn.catch(() => {});
    return turn;
  }

  /** Resolves when the changes that are under way or queued have ended. */
  async idle(): Promise<void> {
    await this.queue;
  }

  private async acquire(signal: AbortSignal): Promise<Claim> {
    const deadline = Date.now() + LONGEST_WAIT_MS;
    for (;;) {
      signal.throwIfAborted();
      const claim = await this.claim();
      let rival: string | undefined;
      try {
        rival = this.rivalOf(claim);
        if (!rival) return claim;
      } catch (error) {
        claim.withdraw();
        throw error;
      }
      claim.withdraw();
      this.removeIfEmpty();
      if (Date.now() > deadline) {
        throw new ToolError(
          'CONFLICT',
          `Another Sitewright is still changing this site. If none is running, delete ${rival}.`,
        );
      }
      await sleep(RETRY_MS * (0.5 + Math.random()));
    }
  }

  /** Another server may be removing the folder just now, or may not have opened it to us yet. */
  private async claim(): Promise<Claim> {
    for (let attempt = 1; ; attempt++) {
      try {
        makeCommonFolder(this.folder);
        return new Claim(this.folder);
      } catch (error) {
        if (!['ENOENT', 'EACCES', 'EPERM'].includes(errnoOf(error) ?? '') || attempt === MOST_MISHAPS)
          throw error;
        accessSync(dirname(this.folder), constants.W_OK);
        this.removeIfEmpty();
        await sleep(RETRY_MS * Math.random());
      }
    }
  }

  /** With no rival, it clears up after servers that died. Their claims go last, in case we die too. */
  private rivalOf(claim: Claim): string | undefined {
    const others = readdirSync(this.folder)
      .filter(isClaim)
      .map((name) => join(this.folder, name))
      .filter((file) => file !== claim.file);
    const rival = others.find((file) => !isAbandoned(file));
    if (rival || others.length === 0) return rival;
    for (const folder of this.written) clearUnfinished(folder);
    for (const file of others) rmSync(file, { force: true });
    return undefined;
  }

  private removeIfEmpty(): void {
    try {
      rmdirSync(this.folder);
    } catch {
      // It holds another server's claim, and that server removes it.
    }
  }
}
