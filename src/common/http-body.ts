import { randomUUID } from 'node:crypto';

/** The platform's FormData and Blob would copy an upload several times, into memory that is freed late. */
export type HttpBody = URLSearchParams | { type: string; pieces: (string | Buffer)[] };

/** A form with a file in its field `file`. The name is sent as it is, so it must be a plain one. */
export class Upload {
  constructor(
    private readonly fields: Record<string, string | number>,
    private readonly name: string,
    private readonly bytes: Buffer,
  ) {}

  bodyWith(moreFields: Record<string, string>): HttpBody {
    const boundary = randomUUID();
    const part = (name: string): string => `--${boundary}\r\nContent-Disposition: form-data; name="${name}"`;
    const fields = Object.entries({ ...this.fields, ...moreFields }).map(
      ([name, value]) => `${part(name)}\r\n\r\n${value}\r\n`,
    );
    const file = `${part('file')}; filename="${this.name}"\r\nContent-Type: application/octet-stream\r\n\r\n`;
    return {
      type: `multipart/form-data; boundary=${boundary}`,
      pieces: [fields.join('') + file, this.bytes, `\r\n--${boundary}--\r\n`],
    };
  }
}

export function encodeBody(body: HttpBody): { headers: Record<string, string>; pieces: (string | Buffer)[] } {
  const { type, pieces } =
    body instanceof URLSearchParams
      ? { type: 'application/x-www-form-urlencoded;charset=UTF-8', pieces: [body.toString()] }
      : body;
  const length = pieces.reduce((sum, piece) => sum + Buffer.byteLength(piece), 0);
  return { headers: { 'content-type': type, 'content-length': String(length) }, pieces };
}
