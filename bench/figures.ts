import { countTokens } from 'gpt-tokenizer/encoding/o200k_base';

export interface Timed<T> {
  ms: number;
  result: T;
}

export async function timed<T>(work: () => Promise<T>): Promise<Timed<T>> {
  const started = performance.now();
  const result = await work();
  return { ms: performance.now() - started, result };
}

export function median(values: number[]): number {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)] ?? NaN;
}

/** The median time of `work`, which is told the number of its run. */
export async function medianMs(runs: number, work: (run: number) => Promise<unknown>): Promise<number> {
  const times: number[] = [];
  for (let run = 0; run < runs; run++) times.push((await timed(() => work(run))).ms);
  return median(times);
}

export function tokens(text: string): number {
  return countTokens(text);
}

export function figure(value: number | undefined): string {
  if (value === undefined || Number.isNaN(value)) return '-';
  return value.toLocaleString('en', { maximumFractionDigits: value < 10 ? 1 : 0 });
}

export function printTable(title: string, head: string[], rows: (string | number | undefined)[][]): void {
  const line = (cells: (string | number | undefined)[]): string =>
    `| ${cells.map((cell) => (typeof cell === 'string' ? cell : figure(cell))).join(' | ')} |`;
  console.log([`\n### ${title}\n`, line(head), line(head.map(() => '---')), ...rows.map(line)].join('\n'));
}
