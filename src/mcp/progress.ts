import type { ServerContext } from '@modelcontextprotocol/server';
import type { Call } from '../common/call.js';

const INTERVAL_MS = 100;

/** By signal, because a handler runs again with a new context once the person has answered its question. */
const calls = new WeakMap<AbortSignal, Call>();

function reporterFor({ mcpReq }: ServerContext): Call['progress'] {
  const progressToken = mcpReq._meta?.progressToken;
  if (progressToken === undefined) return () => {};
  let earlierPhases = 0;
  let lastDone = 0;
  let sent = { progress: -1, time: 0 };
  return (done, total, message) => {
    // Each phase counts from its own start, but the protocol wants progress to grow.
    if (done <= lastDone) earlierPhases += lastDone;
    lastDone = done;
    const progress = earlierPhases + done;
    if (progress <= sent.progress || (done !== total && Date.now() - sent.time < INTERVAL_MS)) return;
    sent = { progress, time: Date.now() };
    const params = { progressToken, progress, total: total && earlierPhases + total, message };
    mcpReq.notify({ method: 'notifications/progress', params }).catch(() => {}); // The client has gone.
  };
}

export function callOf(context: ServerContext): Call {
  const { signal } = context.mcpReq;
  const call = calls.get(signal) ?? { signal, progress: reporterFor(context) };
  calls.set(signal, call);
  return call;
}
