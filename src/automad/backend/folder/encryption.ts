import { createCipheriv, createDecipheriv, hkdfSync, randomBytes } from 'node:crypto';

/** Automad's format: this prefix, which is authenticated too, then the nonce, the tag and the data in base64. */
const PREFIX = 'amenc:v1:';
const CIPHER = 'aes-256-gcm';
const NONCE_END = 12;
const TAG_END = 28;

function derived(key: string): Buffer {
  return Buffer.from(hkdfSync('sha256', key, '', 'automad-encryption', 32));
}

export function isEncrypted(text: string): boolean {
  return text.startsWith('amenc:');
}

export function encrypt(text: string, key: string): string {
  const nonce = randomBytes(NONCE_END);
  const cipher = createCipheriv(CIPHER, derived(key), nonce).setAAD(Buffer.from(PREFIX));
  const data = Buffer.concat([cipher.update(text), cipher.final()]);
  return PREFIX + Buffer.concat([nonce, cipher.getAuthTag(), data]).toString('base64');
}

/** Undefined without the right key. */
export function decrypt(text: string, key: string | undefined): string | undefined {
  if (!key || !text.startsWith(PREFIX)) return undefined;
  const bytes = Buffer.from(text.slice(PREFIX.length), 'base64');
  try {
    const decipher = createDecipheriv(CIPHER, derived(key), bytes.subarray(0, NONCE_END))
      .setAAD(Buffer.from(PREFIX))
      .setAuthTag(bytes.subarray(NONCE_END, TAG_END));
    return Buffer.concat([decipher.update(bytes.subarray(TAG_END)), decipher.final()]).toString();
  } catch {
    return undefined;
  }
}
