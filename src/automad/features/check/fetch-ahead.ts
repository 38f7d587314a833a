import type { Call } from '../../../common/call.js';

const AT_ONCE = 6;

/** Keeps the server busy while a reply is being judged. Replies come in order, so every run reports the same. */
export async function* fetchAhead<Item, Reply>(
  items: Item[],
  fetch: (item: Item) => Promise<Reply>,
  call: Call,
  doing?: string,
): AsyncGenerator<[Item, Reply]> {
  const ahead: Promise<Reply>[] = [];
  let asked = 0;
  for (const [index, item] of items.entries()) {
    call.signal.throwIfAborted();
    // The first request fills Automad's cache, which each request beside it would build again.
    while (asked < Math.min(items.length, index === 0 ? 1 : index + AT_ONCE)) {
      const reply = fetch(items[asked++]!);
      reply.catch(() => {}); // It is thrown when its turn comes.
      ahead.push(reply);
    }
    yield [item, await ahead.shift()!];
    if (doing) call.progress(index + 1, items.length, doing);
  }
}
