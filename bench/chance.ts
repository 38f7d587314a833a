const WORDS = (
  'the of and a to in is for with on that by from at harbour ferry timetable museum council festival recipe ' +
  'bridge market orchard archive choir workshop volunteers lighthouse railway bakery library exhibition river ' +
  'café naïve façade Zürich Málaga smörgåsbord crème brûlée São Łódź Tromsø jalapeño Straße 東京 Αθήνα ' +
  'autumn evening history walking tickets opening families repair weather island northern restored annual'
).split(' ');

/** Random choices that are the same on every run. */
export class Chance {
  constructor(private state: number) {}

  /** From 0 up to 1, by the Lehmer generator. */
  next(): number {
    this.state = (this.state * 48_271) % 2_147_483_647;
    return this.state / 2_147_483_647;
  }

  happens(probability: number): boolean {
    return this.next() < probability;
  }

  /** From 1 to `most`: mostly small, and now and then large. */
  count(most: number): number {
    return Math.floor((most + 1) ** this.next());
  }

  any<T>(items: T[]): T {
    return items[Math.floor(this.next() * items.length)]!;
  }

  /** The earlier an item, the more often it is picked. */
  popular<T>(items: T[]): T {
    return items[this.count(items.length) - 1]!;
  }

  several<T>(most: number, make: (index: number) => T): T[] {
    return Array.from({ length: this.count(most) }, (_none, index) => make(index));
  }

  words(least: number, most: number): string {
    return Array.from({ length: least - 1 + this.count(most - least + 1) }, () => this.any(WORDS)).join(' ');
  }

  /** Fit for an address, and unique by its number. */
  name(number: number): string {
    return `${this.any(WORDS.filter((word) => /^[a-z]{4,}$/.test(word)))}-${number}`;
  }
}
