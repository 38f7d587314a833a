import { REPLY_CHARACTERS } from '../../../common/paging.js';

/** Shares the room of one reply among its lists, first come first served, and notes what was left out. */
export class Budget {
  private left: number = REPLY_CHARACTERS;
  private readonly omitted: string[] = [];

  /** As many items as fit in `most` characters; undefined for none, so that the field is left out. */
  list<T>(name: string, items: readonly T[], most: number = REPLY_CHARACTERS): T[] | undefined {
    let room = Math.min(most, this.left);
    const kept: T[] = [];
    for (const item of items) {
      const size = JSON.stringify(item).length + 1;
      if (size > room) break;
      room -= size;
      this.left -= size;
      kept.push(item);
    }
    if (kept.length < items.length) this.leaveOut(`${items.length - kept.length} of ${name}`);
    return kept.length > 0 ? kept : undefined;
  }

  record<T>(name: string, entries: [string, T][], most?: number): Record<string, T> | undefined {
    const kept = this.list(name, entries, most);
    return kept && Object.fromEntries(kept);
  }

  /** Several named lists, without the empty ones. */
  lists(name: string, lists: [string, string[]][], mostEach: number): Record<string, string[]> | undefined {
    const kept = lists.flatMap(([key, items]) => {
      const some = this.list(`${name}.${key}`, items, mostEach);
      return some ? [[key, some] as const] : [];
    });
    return kept.length > 0 ? Object.fromEntries(kept) : undefined;
  }

  leaveOut(what: string): void {
    this.omitted.push(what);
  }

  note(): string | undefined {
    if (this.omitted.length === 0) return undefined;
    return `Left out: ${this.omitted.join(', ')}. Give a file or folder as path to see its part.`;
  }
}
