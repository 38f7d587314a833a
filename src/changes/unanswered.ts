import { mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { unlessMissing } from '../common/files.js';
import type { Change, Journal } from './journal.js';

/** The call that asks for a change. */
export interface Origin {
  /** Equal for calls with the same caller, action and arguments. */
  key: string;
  /** This call's own id, which stands in for the change's until there is one. */
  ticket: string;
  onChange(id: string): void;
}

/**
 * The calls that began a change and have not had its reply, each an empty file named KEY.TICKET. Until it has
 * had the reply, a caller who sends the same call is retrying. Afterwards it wants a second change.
 */
export class Unanswered {
  private readonly folder: string;

  constructor(private readonly journal: Journal) {
    this.folder = join(journal.folder, 'unanswered');
  }

  add({ key, ticket }: Origin): void {
    mkdirSync(this.folder, { recursive: true, mode: 0o700 });
    writeFileSync(join(this.folder, `${key}.${ticket}`), '', { mode: 0o600 });
  }

  /** The change that an earlier call with this key began, if it is in force. */
  firstOf({ key }: Origin): Change | undefined {
    return this.names()
      .filter((name) => name.startsWith(`${key}.`))
      .map((name) => this.journal.withTicket(name.slice(key.length + 1)))
      .find((change) => change && this.isInForce(change));
  }

  remove(ticket: string | undefined): void {
    for (const name of this.names()) {
      if (name.endsWith(`.${ticket}`)) rmSync(join(this.folder, name), { force: true });
    }
  }

  private isInForce({ id, status, undoneBy, spent, undoes, caller }: Change): boolean {
    if (status === 'failed' || undoneBy || spent) return false;
    // After a further change, the same undo call means that one.
    return !undoes || this.journal.newest((change) => change.caller === caller)?.id === id;
  }

  private names(): string[] {
    return unlessMissing(() => readdirSync(this.folder)) ?? [];
  }
}
