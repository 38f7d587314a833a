const READS_AT_ONCE = 6;

/** Lets a few reads overlap, and each write run alone: a read during a write makes Automad cache the old state. */
export class RequestGate {
  private running = 0;
  private writing = false;
  private readonly waiting: { writes: boolean; start: () => void }[] = [];

  async pass<T>(writes: boolean, request: () => Promise<T>): Promise<T> {
    await new Promise<void>((start) => {
      this.waiting.push({ writes, start });
      this.admit();
    });
    try {
      return await request();
    } finally {
      this.running -= 1;
      this.writing = false;
      this.admit();
    }
  }

  private admit(): void {
    for (let next = this.waiting[0]; next && !this.writing; next = this.waiting[0]) {
      if (this.running >= (next.writes ? 1 : READS_AT_ONCE)) return;
      this.waiting.shift();
      this.running += 1;
      this.writing = next.writes;
      next.start();
    }
  }
}
