import { isUtf8 } from 'node:buffer';
import { ToolError } from '../common/errors.js';

const BOM = '\uFEFF';

export function isBinary(bytes: Buffer): boolean {
  return !isUtf8(bytes) || bytes.includes(0);
}

/** A file's text, without its byte order mark. */
export function decodeText(bytes: Buffer, path: string): string {
  if (isBinary(bytes))
    throw new ToolError('VALIDATION', `${path} is not UTF-8 text. If it is text, save it as UTF-8.`);
  return new TextDecoder().decode(bytes);
}

/** Text with the line endings of `model`. A model with mixed endings, or with one line, leaves it alone. */
export function withLineEndingsOf(model: string, text: string): string {
  const hasCrlf = model.includes('\r\n');
  if (hasCrlf === /(?<!\r)\n/.test(model)) return text;
  return text.replace(/\r?\n/g, hasCrlf ? '\r\n' : '\n');
}

/** The bytes to store for new text, keeping the line endings and byte order mark of the file it replaces. */
export function encodeLike(original: Buffer | undefined, text: string): Buffer {
  const model = original?.toString() ?? '';
  const mark = model.startsWith(BOM) && !text.startsWith(BOM) ? BOM : '';
  return Buffer.from(mark + withLineEndingsOf(model, text));
}
