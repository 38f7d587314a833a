import type { Freshness } from '../documents.js';

const RECENT_MS = 60_000;

/** The last answer to a costly request, for callers who accept one that is up to a minute old. */
export class Recent<T> {
  private last?: { time: number; value: Promise<T> };

  constructor(private readonly fetch: () => Promise<T>) {}

  get({ recent }: Freshness = {}): Promise<T> {
    if (recent && this.last && Date.now() - this.last.time < RECENT_MS) return this.last.value;
    const value = this.fetch();
    this.last = { time: Date.now(), value };
    value.catch(() => this.forget());
    return value;
  }

  /** Keeps the answer true after a change of our own. */
  amend(change: (value: T) => T | Promise<T>): void {
    if (!this.last) return;
    this.last.value = this.last.value.then(change);
    this.last.value.catch(() => this.forget());
  }

  forget(): void {
    this.last = undefined;
  }
}
