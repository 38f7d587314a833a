import { posix } from 'node:path';
import type { Outline } from '../../audit/outline.js';
import type { Fault } from '../../audit/rules.js';
import type { KrateConfig } from '../config/config.js';
import type { Output } from './output.js';
import { budgetOf } from './policy.js';

const kilobytes = (bytes: number): string => `${Math.round(bytes / 102.4) / 10} KB`;

/** Weighs the files of the site that a page's HTML loads. */
export class Budgets {
  private readonly sizes = new Map<string, number>();

  constructor(
    private readonly config: KrateConfig,
    private readonly output: Output,
    /** The manifest's name for the script that all pages share. */
    private readonly runtime: unknown,
  ) {}

  *faults(route: string, htmlBytes: number, { elements }: Outline): Generator<Fault> {
    const [scripts, styles] = [new Set<string>(), new Set<string>()];
    for (const { name, attributes } of elements) {
      const kind = name === 'link' ? attributes['rel'] : name;
      const loaded =
        kind === 'stylesheet' ? styles : kind === 'script' || kind === 'modulepreload' ? scripts : undefined;
      const written = loaded && (attributes['src'] ?? attributes['href']);
      const url = written ? URL.parse(written, this.output.addressOf(route)) : null;
      const path = url && this.output.pathOf(url);
      if (path) loaded?.add(path);
    }
    const own = [...scripts].filter((path) => posix.basename(path) !== posix.basename(String(this.runtime)));
    const weights = [
      ['js', 'JavaScript', this.sizeOf(scripts)],
      ['hydration', 'JavaScript of its own', this.sizeOf(own)],
      ['route', 'HTML, CSS and JavaScript', htmlBytes + this.sizeOf([...scripts, ...styles])],
    ] as const;
    for (const [name, what, bytes] of weights) {
      const budget = budgetOf(this.config, name);
      if (!budget || bytes <= budget) continue;
      yield {
        rule: `perf/${name}-budget`,
        message: `The page ships ${kilobytes(bytes)} of ${what}; the budget is ${kilobytes(budget)}.`,
      };
    }
  }

  private sizeOf(paths: Iterable<string>): number {
    let sum = 0;
    for (const path of paths) {
      if (!this.sizes.has(path)) this.sizes.set(path, this.output.file(path)?.length ?? 0);
      sum += this.sizes.get(path)!;
    }
    return sum;
  }
}
