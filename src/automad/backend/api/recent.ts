import type { Freshness } from '../documents.js';

const RECENT_MS = 60_000;
const MOST_KEYS = 2000;

/** The last answer to a costly request, for callers who accept one that is up to a minute old. */
export class Recent<T> {
  private last?: { time: number; asked: number; value: Promise<T> };

  constructor(private readonly fetch: () => Promise<T>) {}

  get({ recent, since = Infinity }: Freshness = {}): Promise<T> {
    const { last } = this;
    if (last && (recent || last.asked >= since) && Date.now() - last.time < RECENT_MS) return last.value;
    const value = this.fetch();
    this.last = { time: Date.now(), asked: performance.now(), value };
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

/** The last answers for some keys. All are forgotten when `writes`, the count of our own writes, has grown. */
export class RecentByKey<Key, T> {
  private readonly answers = new Map<Key, Recent<T>>();
  private writes = 0;

  constructor(private readonly fetch: (key: Key) => Promise<T>) {}

  get(key: Key, writes: number, freshness?: Freshness): Promise<T> {
    if (writes !== this.writes) this.answers.clear();
    this.writes = writes;
    const answer = this.answers.get(key) ?? new Recent(() => this.fetch(key));
    this.answers.delete(key);
    this.answers.set(key, answer);
    if (this.answers.size > MOST_KEYS) this.answers.delete(this.answers.keys().next().value!);
    return answer.get(freshness);
  }
}
