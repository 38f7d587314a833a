import { readFileSync, statSync } from 'node:fs';
import { messageOf, ToolError } from '../../../common/errors.js';
import { unlessMissing } from '../../../common/files.js';
import { writeAtomically } from '../../../workspace/atomic-write.js';

const LARGEST_FILE_BYTES = 64 * 1024 * 1024;
/** File times are coarse, so a file this young could change again without its stamp changing. */
const SETTLE_MS = 20;
const decoder = new TextDecoder();

/** Parsed JSON files, read again only when they change. */
export class JsonFiles<T> {
  private readonly known = new Map<string, { stamp: string; value: T }>();

  constructor(private readonly interpret: (json: unknown, file: string) => T) {}

  /** Undefined when there is no such file. */
  read(file: string): T | undefined {
    const stats = unlessMissing(() => statSync(file, { throwIfNoEntry: false }));
    if (!stats?.isFile()) {
      this.known.delete(file);
      return undefined;
    }
    const stamp = `${stats.ino} ${stats.size} ${stats.ctimeMs}`;
    const known = this.known.get(file);
    if (known?.stamp === stamp) return known.value;
    if (stats.size > LARGEST_FILE_BYTES) {
      throw new ToolError(
        'VALIDATION',
        `${file} has ${stats.size} bytes; the limit is ${LARGEST_FILE_BYTES}. Split the page.`,
      );
    }
    const value = this.interpret(parse(file), file);
    if (Date.now() - stats.ctimeMs > SETTLE_MS) this.known.set(file, { stamp, value });
    return value;
  }
}

function parse(file: string): unknown {
  const text = decoder.decode(readFileSync(file));
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new ToolError(
      'VALIDATION',
      `${file} is not valid JSON, so Automad ignores it (${messageOf(error)}). Repair it by hand.`,
    );
  }
}

export function writeJson(file: string, value: unknown): void {
  writeAtomically(file, JSON.stringify(value, null, 4));
}
