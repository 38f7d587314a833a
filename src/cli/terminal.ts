import { createInterface } from 'node:readline/promises';
import { styleText } from 'node:util';
import type { Call } from '../common/call.js';
import type { Options } from './command-line.js';

type Style = Parameters<typeof styleText>[0];
type Stream = typeof process.stdout | typeof process.stderr;

const CLEAR_LINE = '\r\u001B[2K';
const BAR_WIDTH = 20;
const DIFF_STYLES: [RegExp, Style][] = [
  [/^(--- (a\/|\/dev)|\+\+\+ (b\/|\/dev))/, 'bold'],
  [/^@@/, 'cyan'],
  [/^\+/, 'green'],
  [/^-/, 'red'],
];

export function wantsJson(options: Options): boolean {
  return options.json === true || !process.stdout.isTTY;
}

export function printJson(value: unknown): void {
  process.stdout.write(`${JSON.stringify(value)}\n`);
}

/** Text from a site must not move the cursor or hide a line of a diff. */
export function printable(text: string): string {
  return text.replace(/\r$/gm, '').replace(/[^\P{Cc}\n\t]/gu, '\uFFFD');
}

export async function asYaml(value: unknown): Promise<string> {
  const { default: yaml } = await import('yaml');
  return printable(yaml.stringify(value, { lineWidth: 0, aliasDuplicateObjects: false }));
}

export function paint(style: Style, text: string, stream: Stream = process.stdout): string {
  return stream.isTTY && stream.hasColors() ? styleText(style, text, { validateStream: false }) : text;
}

export function paintDiff(diff: string, stream: Stream = process.stdout): string {
  return printable(diff).replace(/^.+$/gm, (line) => {
    const style = DIFF_STYLES.find(([pattern]) => pattern.test(line))?.[1];
    return style ? paint(style, line, stream) : line;
  });
}

function bar(share: number): string {
  return `[${'#'.repeat(Math.floor(Math.min(share, 1) * BAR_WIDTH)).padEnd(BAR_WIDTH, '-')}]`;
}

/** Shows the work's progress on one line of a terminal, and takes the line away at the end. */
export async function withProgress<T>(work: (progress: Call['progress']) => Promise<T>): Promise<T> {
  const { stderr } = process;
  if (!stderr.isTTY) return work(() => {});
  try {
    return await work((done, total, message = '') => {
      const line = printable(total ? `${bar(done / total)} ${done}/${total} ${message}` : message).replace(
        /\s+/g,
        ' ',
      );
      stderr.write(CLEAR_LINE + line.slice(0, (stderr.columns || 80) - 1));
    });
  } finally {
    stderr.write(CLEAR_LINE);
  }
}

export function canAskPerson(): boolean {
  return process.stdin.isTTY && !process.stdin.readableEnded && process.stderr.isTTY;
}

/** Ctrl-C and Ctrl-D mean no. */
export async function personAgrees(question: string, signal: AbortSignal): Promise<boolean> {
  const { stdin, stderr } = process;
  stderr.write(`${paintDiff(question.trimEnd(), stderr)}\n\n`);
  const lines = createInterface({ input: stdin, output: stderr, prompt: 'Apply? [y/N] ', signal });
  lines.prompt();
  const { value: answer = '', done } = await lines[Symbol.asyncIterator]().next();
  lines.close();
  if (done) stderr.write('\n');
  return /^y(es)?$/i.test(answer.trim());
}
