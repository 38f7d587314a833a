import type { PageUrl } from '../../model/document.js';
import type { Place } from '../documents.js';

/**
 * What a folder knows while one change makes or trashes many pages. Automad skips a name in an order file that has no
 * folder, so that file can name new pages ahead of them and old ones after them, and is written once.
 */
export class ManyPages {
  /** By their parent, in order. */
  private readonly coming = new Map<PageUrl, Set<string>>();
  /** The parents whose order file ends with those names. */
  readonly announced = new Set<PageUrl>();
  /** The names to take out of order files at the end, by the parent's folder. */
  readonly gone = new Map<string, Set<string>>();
  /** The data files of the new pages. */
  readonly made = new Set<string>();

  expect(places: Place[]): void {
    for (const { parent, name } of places)
      this.coming.set(parent, (this.coming.get(parent) ?? new Set<string>()).add(name));
  }

  /** The names to put at the end of the order file for a new page. */
  namesFor({ parent, name }: Place): string[] {
    const coming = this.coming.get(parent);
    if (!coming?.delete(name)) return (this.announced.delete(parent), [name]);
    if (this.announced.has(parent)) return [];
    this.announced.add(parent);
    return [name, ...coming];
  }
}
