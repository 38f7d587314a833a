import { afterEach, expect, it, vi } from 'vitest';
import { callOf } from '../../src/mcp/progress.js';

afterEach(() => vi.useRealTimers());

/** What the client is told of these steps, as "progress/total", when `pause` milliseconds lie between them. */
function reported(steps: [done: number, total: number][], pause: number) {
  vi.useFakeTimers();
  const sent: string[] = [];
  const notify = async ({ params }: any) => void sent.push(`${params.progress}/${params.total}`);
  const mcpReq = { signal: new AbortController().signal, _meta: { progressToken: 1 }, notify };
  for (const [done, total] of steps) {
    // A handler that runs again after a confirmation gets a new context with the same signal.
    callOf({ mcpReq: { ...mcpReq } } as any).progress(done, total);
    vi.advanceTimersByTime(pause);
  }
  return sent;
}

const phase = (total: number) =>
  Array.from({ length: total }, (_, index): [number, number] => [index + 1, total]);

it('counts on when a phase starts again from the beginning', () => {
  expect(reported([...phase(2), ...phase(3)], 1000)).toEqual(['1/2', '2/2', '3/5', '4/5', '5/5']);
});

it('counts on after a phase of one step', () => {
  expect(reported([...phase(1), ...phase(1), ...phase(2)], 1000)).toEqual(['1/1', '2/2', '3/4', '4/4']);
});

it('thins out quick steps, but reports the end of each phase', () => {
  expect(reported([...phase(50), ...phase(50)], 0)).toEqual(['1/50', '50/50', '100/100']);
});
