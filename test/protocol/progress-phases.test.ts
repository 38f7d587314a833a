import { expect, it, onTestFinished, vi } from 'vitest';
import { callOf } from '../../src/mcp/progress.js';
import { runProcess } from '../../src/workspace/child-process.js';

it('grows through two programs and a counted phase, which all start at 1', async () => {
  vi.useFakeTimers({ toFake: ['Date'] });
  onTestFinished(() => void vi.useRealTimers());
  const sent: { progress: number; total?: number; message: string }[] = [];
  const notify = async ({ params }: any) => void sent.push(params);
  const call = callOf({
    mcpReq: { signal: new AbortController().signal, _meta: { progressToken: 1 }, notify },
  } as any);
  for (const word of ['first', 'second']) {
    await runProcess(process.execPath, ['-p', `'${word}'`], { cwd: process.cwd(), call });
    vi.advanceTimersByTime(1000);
  }
  call.progress(1, 1, 'last');
  const counts = sent.map(({ progress }) => progress);
  expect(counts).toEqual([...new Set(counts)].sort((a, b) => a - b));
  expect(sent).toHaveLength(3);
  expect(sent.at(-1)).toMatchObject({ message: 'last', total: counts.at(-1) });
});
