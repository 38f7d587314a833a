import { Transform } from 'node:stream';
import { ProtocolErrorCode } from '@modelcontextprotocol/server';

/** Room for a file of 60 MB as base64; the SDK's defaults are smaller. */
export const LARGEST_MESSAGE_BYTES = 80 * 1024 * 1024;
export const TOO_LARGE =
  'The request is over the limit of 80 MB, so nothing was done. Send a file by its path, and long text in parts.';

const KEPT_BYTES = 1024;
const LINE_BREAK = 0x0a;
const SCALAR = String.raw`(?:"(?:[^"\\]|\\.)*"|-?\d+)`;
const MEMBER = String.raw`\s*"\w+"\s*:\s*${SCALAR}\s*`;
/** The members of a message that stand before its params, or after them. */
const [OPENING, CLOSING] = [new RegExp(`^\\s*\\{((?:${MEMBER},)*)`), new RegExp(`((?:,${MEMBER})*)\\}\\s*$`)];

/** The answer to a request of which only both ends are known. Undefined for a notification. */
function refusalOf(head: Buffer, tail: Buffer): object | undefined {
  const [before = '', after = ''] = [OPENING.exec(head.toString())?.[1], CLOSING.exec(tail.toString())?.[1]];
  let request: { id?: string | number; method?: string };
  try {
    request = JSON.parse(`{${before}"params":null${after}}`);
  } catch {
    return undefined;
  }
  const { id, method } = request;
  if (id === undefined || method === undefined) return undefined;
  const content = [{ type: 'text', text: JSON.stringify({ code: 'VALIDATION', message: TOO_LARGE }) }];
  return method === 'tools/call'
    ? { jsonrpc: '2.0', id, result: { resultType: 'complete', isError: true, content } }
    : { jsonrpc: '2.0', id, error: { code: ProtocolErrorCode.InvalidRequest, message: TOO_LARGE } };
}

/** Passes on whole lines, and answers those that are too long itself: the SDK would end the connection. */
export function limitLines(
  answer: (refusal: object) => void,
  limit: number = LARGEST_MESSAGE_BYTES,
): Transform {
  let pieces: Buffer[] = [];
  let length = 0;
  return new Transform({
    transform(chunk: Buffer, _encoding, done) {
      for (let start = 0, end = 0; start < chunk.length; start = end) {
        end = chunk.indexOf(LINE_BREAK, start) + 1 || chunk.length;
        pieces.push(chunk.subarray(start, end));
        length += end - start;
        if (length > limit) {
          const held = Buffer.concat(pieces);
          pieces = [held.subarray(0, KEPT_BYTES), held.subarray(-KEPT_BYTES)].map((part) =>
            Buffer.from(part),
          );
        }
        if (chunk[end - 1] !== LINE_BREAK) continue;
        const refusal = length > limit && refusalOf(pieces[0]!, pieces[1]!);
        if (refusal) answer(refusal);
        if (length <= limit) this.push(Buffer.concat(pieces));
        [pieces, length] = [[], 0];
      }
      done();
    },
  });
}
