import type { ServerContext } from '@modelcontextprotocol/server';

/** By signal, because a handler runs again with a new context once the person has answered its question. */
const starts = new WeakMap<AbortSignal, number>();

/** When a call must be answered. After a slow answer to its question, a quick change still has time to end. */
export function replyBy({ mcpReq: { signal } }: ServerContext, limitMs: number): number {
  const now = performance.now();
  const start = starts.get(signal) ?? now;
  starts.set(signal, start);
  return Math.max(start + limitMs, now + limitMs / 10);
}
