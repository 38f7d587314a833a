/** About 7,000 tokens of JSON: under every client's limit for one result. */
export const REPLY_CHARACTERS = 20_000;

export interface Slice<T> {
  total: number;
  items: T[];
  /** The offset of the first item left out. */
  next?: number;
}

/** One page of a list. Without a `limit`, it ends where the reply would grow too long. */
export function pageOf<T>(all: readonly T[], offset: number = 0, limit?: number): Slice<T> {
  let end = Math.min(all.length, offset + (limit ?? 0));
  for (let size = 0; limit === undefined && end < all.length; end++) {
    size += JSON.stringify(all[end]).length;
    if (size > REPLY_CHARACTERS && end > offset) break;
  }
  return { total: all.length, items: all.slice(offset, end), next: end < all.length ? end : undefined };
}

/** The start of a list for a reply, ending with how much is left out. Undefined for an empty one. */
export function firstFew(items: string[], most: number = 30): string[] | undefined {
  if (items.length === 0) return undefined;
  return items.length > most ? [...items.slice(0, most), `and ${items.length - most} more`] : items;
}
