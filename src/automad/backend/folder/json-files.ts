import { readFileSync, type Stats, statSync } from 'node:fs';
import { messageOf, ToolError } from '../../../common/errors.js';
import { unlessMissing } from '../../../common/files.js';
import { log } from '../../../common/log.js';
import { writeAtomically } from '../../../workspace/atomic-write.js';

const LARGEST_FILE_BYTES = 64 * 1024 * 1024;
/** File times are coarse, so a file this young could change again without its stamp changing. */
const SETTLE_MS = 20;
/** As strict as PHP, which reads neither another encoding nor a byte-order mark as JSON. */
const decoder = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true });

/** A file that Automad passes over. */
export class IgnoredFile extends ToolError {
  constructor(
    file: string,
    readonly problem: string,
  ) {
    super('VALIDATION', `${file} ${problem}, so Automad ignores it. Repair it by hand.`);
  }
}

/** One broken file hides its own page, as it does in Automad, and not the whole site. */
export function unlessBroken<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (!(error instanceof ToolError)) throw error;
    log('warn', messageOf(error));
    return undefined;
  }
}

/** Changes when a file does, or the entries of a folder. */
export function stampOf({ ino, size, ctimeMs }: Stats): string {
  return `${ino} ${size} ${ctimeMs}`;
}

export function hasSettled({ ctimeMs }: Stats): boolean {
  return Date.now() - ctimeMs > SETTLE_MS;
}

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
    const stamp = stampOf(stats);
    const known = this.known.get(file);
    if (known?.stamp === stamp) return known.value;
    if (stats.size > LARGEST_FILE_BYTES) {
      throw new ToolError(
        'VALIDATION',
        `${file} has ${stats.size} bytes; the limit is ${LARGEST_FILE_BYTES}. Split the page.`,
      );
    }
    const value = this.interpret(parse(file), file);
    if (hasSettled(stats)) this.known.set(file, { stamp, value });
    return value;
  }
}

function parse(file: string): unknown {
  const bytes = readFileSync(file);
  try {
    return JSON.parse(decoder.decode(bytes));
  } catch (error) {
    throw new IgnoredFile(file, `is not valid JSON in UTF-8 without a byte-order mark (${messageOf(error)})`);
  }
}

export function writeJson(file: string, value: unknown, fsync: boolean = true): void {
  writeAtomically(file, JSON.stringify(value, null, 4), { fsync });
}
