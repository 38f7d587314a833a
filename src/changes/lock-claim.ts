import { randomBytes } from 'node:crypto';
import { readFileSync, readlinkSync, rmSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { basename, join } from 'node:path';
import { errnoOf, messageOf } from '../common/errors.js';
import { sha256 } from '../common/hash.js';
import { log } from '../common/log.js';

const RENEW_MS = 2000;
const EXPIRES_MS = 30_000;
/** Ends like the files that Automad's .htaccess refuses in every folder. */
const CLAIM = /^(?<space>[0-9a-f]{12})-(?<pid>\d+)-[0-9a-f]{32}\.DS_Store$/;

/** A process id means something only on one machine, in one container, until the next boot. */
function processSpace(): string {
  try {
    return readlinkSync('/proc/self/ns/pid') + readFileSync('/proc/sys/kernel/random/boot_id', 'utf8');
  } catch {
    return ''; // Only Linux has either.
  }
}

const OUR_SPACE = sha256(hostname() + processSpace()).slice(0, 12);
/** Tells this process's claims from those of a dead one that had its id. */
const ownClaims = new Set<string>();

export function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return errnoOf(error) === 'EPERM';
  }
}

export function isClaim(name: string): boolean {
  return CLAIM.test(name);
}

/** A dead process's claim is void at once. Where we cannot see the process, it is once it goes unrenewed. */
export function isAbandoned(file: string): boolean {
  const stats = statSync(file, { throwIfNoEntry: false });
  if (!stats) return false;
  const { space, pid } = CLAIM.exec(basename(file))?.groups ?? {};
  if (space !== OUR_SPACE) return Date.now() - stats.mtimeMs > EXPIRES_MS;
  return Number(pid) === process.pid ? !ownClaims.has(file) : !isRunning(Number(pid));
}

/** An empty file whose name says who wants the lock, and cannot be guessed. */
export class Claim {
  readonly file: string;
  private readonly renewal: NodeJS.Timeout;

  constructor(folder: string) {
    this.file = join(folder, `${OUR_SPACE}-${process.pid}-${randomBytes(16).toString('hex')}.DS_Store`);
    writeFileSync(this.file, '', { flag: 'wx', mode: 0o600 });
    ownClaims.add(this.file);
    this.renewal = setInterval(() => this.renew(), RENEW_MS).unref();
  }

  withdraw(): void {
    clearInterval(this.renewal);
    ownClaims.delete(this.file);
    rmSync(this.file, { force: true });
  }

  private renew(): void {
    try {
      utimesSync(this.file, new Date(), new Date());
    } catch (error) {
      log('warn', `The site's lock could not be renewed: ${messageOf(error)}`);
    }
  }
}
